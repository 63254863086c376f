package change

import "strings"

// codeWords are what code writes into every umbrella.
var codeWords = strings.NewReplacer(indexOpening("\n"), "\n", routerIntro, "", pathsFromFolder, "",
	"](references/", "] ", "/"+MergedFile+")", "", "- references/", "- ", ".md: ", ": ")

// OwnWords returns a skill's body less the words that would make any two umbrellas look alike.
func OwnWords(body string) string {
	if !strings.Contains(body, indexIntro) && !strings.Contains(body, routerIntro) {
		return body
	}
	return codeWords.Replace(body)
}
