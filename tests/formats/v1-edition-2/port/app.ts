export class Pool {
  take(free: number, wanted: number) {
    log("taking");
    trace("taken");
    check(free > wanted);
    check(free > wanted);
    return free + wanted < 9;
  }
}
