// Your bot. Change ChooseMove, and then try it in one of two ways:
// - On a competition's site, upload the whole folder and play a practice game.
// - If the referee is installed, run this in the folder: referee play . @grandpa
//
// fmt.Println is safe anywhere. The site shows its text beside a practice game, and
// `referee play` shows it if you add --show-stderr.

package main

// Strategy is made anew for each game, so keep what you want to remember in its fields.
type Strategy struct{}

// ChooseMove returns one of turn.Legal. protocol.go explains the rest of a Turn.
// turn.TimeLeftMs() is how much of the budget is left now, and turn.SetInfo("depth", 3) notes a
// number or a text about this move, for the log and the replay.
func (s *Strategy) ChooseMove(turn *Turn) Move {
	return turn.Legal[int(turn.Random()*float64(len(turn.Legal)))]
}

// Decline returns "" to play this game on this board, or else a text that says why you will not.
func Decline(game string, rows, cols int) string {
	return ""
}
