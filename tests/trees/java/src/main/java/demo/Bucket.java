package demo;

public class Bucket {
    public static int clamp(int tokens, int burst) {
        if (tokens > burst) {
            return burst;
        }
        return tokens;
    }

    public static boolean fits(int tokens, int burst) {
        return tokens > 0 && tokens < burst;
    }
}
