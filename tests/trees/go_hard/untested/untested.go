package untested

func Twice(s string, n int) (string, int) { return s + s, n + n }
