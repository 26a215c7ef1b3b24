// Talks to the referee. You should not need to change this file.

package main

import (
	"encoding/json"
	"io"
	"log"
	"math"
	"os"
)

// Move is {row, col} in the two main games.
type Move []int

// Turn is what a bot knows when it is to move.
type Turn struct {
	Game     string  // "chain-reaction", "domineering", ...
	Board    [][]int // Board[row][col]: 0 is empty, and otherwise the sign is the owner
	Player   int     // you: 1 or -1
	Legal    []Move  // the moves that you may make
	BudgetMs float64 // the CPU time that this move may take; infinite without a clock

	randomState uint64
}

// Random returns a number in [0, 1). The same seed gives the same ones.
func (t *Turn) Random() float64 {
	// SplitMix64: the numbers that the referee would send, without asking for them.
	t.randomState += 0x9e3779b97f4a7c15
	z := (t.randomState ^ t.randomState>>30) * 0xbf58476d1ce4e5b9
	z = (z ^ z>>27) * 0x94d049bb133111eb
	return float64((z^z>>31)>>11) / (1 << 53)
}

// A message's fields are decoded only when asked for, as unknown ones may hold anything.
type message map[string]json.RawMessage

// read leaves target as it is if the field is missing or null.
func (m message) read(name string, target any) {
	if value, ok := m[name]; ok {
		check(json.Unmarshal(value, target))
	}
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func main() {
	input, referee := json.NewDecoder(os.Stdin), json.NewEncoder(os.Stdout)
	// Any other text on stdout would forfeit the game, so fmt.Println is sent to stderr.
	os.Stdout = os.Stderr

	var game string
	var strategy *Strategy
	for {
		var received message
		err := input.Decode(&received)
		if err == io.EOF {
			return
		}
		check(err)
		var kind string
		received.read("type", &kind)
		switch kind {
		case "start":
			received.read("game", &game)
			strategy = &Strategy{}
			check(referee.Encode(map[string]any{"type": "ready", "reuse": true}))
		case "turn":
			turn := Turn{Game: game, BudgetMs: math.Inf(1)}
			received.read("board", &turn.Board)
			received.read("player", &turn.Player)
			received.read("legal", &turn.Legal)
			received.read("budget_ms", &turn.BudgetMs)
			received.read("seed", &turn.randomState)
			// A pass must be written as [], and a nil slice would be null.
			move := append(Move{}, strategy.ChooseMove(&turn)...)
			check(referee.Encode(map[string]any{"type": "move", "move": move}))
		}
	}
}
