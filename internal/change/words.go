package change

import "strings"

// OwnWords returns a skill's body less the words that code writes into every umbrella.
// They would make any two umbrellas look alike.
func OwnWords(body string) string {
	head, index, isUmbrella := strings.Cut(body, indexOpening("\n"))
	if !isUmbrella {
		return body
	}
	return head + "\n" + strings.NewReplacer("](references/", "] ", "/"+MergedFile+")", "").Replace(index)
}
