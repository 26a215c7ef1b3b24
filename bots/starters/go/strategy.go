// Your bot. Change ChooseMove, then try it in this folder: referee play . @grandpa
// fmt.Println is safe: its text goes to stderr, which `referee play --show-stderr` shows.

package main

// Strategy is made anew for each game, so keep what you want to remember in its fields.
type Strategy struct{}

// ChooseMove returns one of turn.Legal. protocol.go explains the rest of a Turn.
func (s *Strategy) ChooseMove(turn *Turn) Move {
	return turn.Legal[int(turn.Random()*float64(len(turn.Legal)))]
}
