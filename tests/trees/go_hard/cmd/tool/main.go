package main

import (
	"fmt"
	"os"
)

func main() { fmt.Print(len(os.Args) * len(os.Args)) }
