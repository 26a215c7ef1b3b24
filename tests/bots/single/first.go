// Plays the first legal move.
package main

import (
	"bufio"
	"fmt"
	"os"
	"strings"
)

func main() {
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		if strings.Contains(lines.Text(), `"start"`) {
			fmt.Println(`{"type":"ready"}`)
		} else if _, legal, found := strings.Cut(lines.Text(), `"legal":[`); found {
			fmt.Printf("{\"type\":\"move\",\"move\":%s]}\n", strings.Split(legal, "]")[0])
		}
	}
}
