// Talks to the referee. You should not need to change this file.

package main

import (
	"encoding/json"
	"io"
	"log"
	"math"
	"os"
	"syscall"

	"bot/stdout"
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
	info        map[string]any
}

// The CPU time from which the next move is charged.
var answeredAtMs float64

// cpuMs is the CPU time of all threads, and of the child processes that have been waited for.
func cpuMs() float64 {
	var nanoseconds int64
	for _, who := range [...]int{syscall.RUSAGE_SELF, syscall.RUSAGE_CHILDREN} {
		var usage syscall.Rusage
		check(syscall.Getrusage(who, &usage))
		nanoseconds += usage.Utime.Nano() + usage.Stime.Nano()
	}
	return float64(nanoseconds) / 1e6
}

// TimeLeftMs is the budget, less the CPU time that the whole bot has used since its previous answer.
func (t *Turn) TimeLeftMs() float64 {
	return t.BudgetMs - (cpuMs() - answeredAtMs)
}

// SetInfo notes a number or a text about this move, for the log and the replay.
func (t *Turn) SetInfo(name string, value any) {
	// What JSON cannot hold, such as NaN and infinity, becomes null.
	if _, err := json.Marshal(value); err != nil {
		value = nil
	}
	if t.info == nil {
		t.info = map[string]any{}
	}
	t.info[name] = value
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

func send(reply map[string]any) {
	answeredAtMs = cpuMs()
	check(json.NewEncoder(stdout.Referee).Encode(reply))
}

func main() {
	input := json.NewDecoder(os.Stdin)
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
			var rows, cols int
			received.read("rows", &rows)
			received.read("cols", &cols)
			if reason := Decline(game, rows, cols); reason != "" {
				send(map[string]any{"type": "unsupported", "detail": reason})
				continue
			}
			strategy = &Strategy{}
			send(map[string]any{"type": "ready", "reuse": true})
		case "turn":
			turn := Turn{Game: game, BudgetMs: math.Inf(1)}
			received.read("board", &turn.Board)
			received.read("player", &turn.Player)
			received.read("legal", &turn.Legal)
			received.read("budget_ms", &turn.BudgetMs)
			received.read("seed", &turn.randomState)
			// A pass must be written as [], and a nil slice would be null.
			move := append(Move{}, strategy.ChooseMove(&turn)...)
			reply := map[string]any{"type": "move", "move": move}
			if turn.info != nil {
				reply["info"] = turn.info
			}
			send(reply)
		}
	}
}
