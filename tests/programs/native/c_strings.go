// Loses 2,000 C strings of 1,000 bytes. Go ends by a system call of its own.
package main

import "C"
import "strings"

func lookUp(key string) {
	C.CString(key) /* @lost */
}

func main() {
	for i := 0; i < 2000; i++ {
		lookUp(strings.Repeat("x", 999))
	}
}
