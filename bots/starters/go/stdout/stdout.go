// Package stdout keeps stdout for the referee. You should not need to change this file.
//
// It is a package of its own because Go sets those up before any variable or init of package main.
package stdout

import "os"

// Referee is the pipe to the referee.
var Referee = os.Stdout

// Any other text on stdout would forfeit the game, so fmt.Println is sent to stderr.
func init() {
	os.Stdout = os.Stderr
}
