//go:build oldest

package main

import "runtime"

// The linker leaves the memory profile out of a program that never reads it, as in the other eras.
func init() { runtime.MemProfile(nil, false) }
