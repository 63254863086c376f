package hint

import (
	"fmt"
	"io/fs"
	"os"
	"regexp"
	"strings"
	"testing"
)

func TestFlagsFollowEachCommandAndNothingElse(t *testing.T) {
	next := Run("if no other curator is at work (see:", "log", "it's; a, b --dir c").Run("), or run:", "sync").Say(" again")
	err := fmt.Errorf("outer: %w", next.Errorf("inner"))
	want := `if no other curator is at work (see: curator log 'it'\''s; a, b --dir c' --dir 'my skills'), ` +
		`or run: curator sync --dir 'my skills' again`
	if got := Of(err, "--dir", "my skills"); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

// A command among the words would be offered without the flags that chose the library.
func TestNoHintSpellsACommandInItsWords(t *testing.T) {
	inWords := regexp.MustCompile(`hint\.(?:Say\(|Run\(|Errorf\(|Wrap\(\w+,)\s*"[^"]*: curator [a-z-]+`)
	source := os.DirFS("../..")
	err := fs.WalkDir(source, ".", func(file string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && strings.HasPrefix(file, ".") && file != "." {
			return fs.SkipDir
		}
		if err != nil || !strings.HasSuffix(file, ".go") {
			return err
		}
		code, err := fs.ReadFile(source, file)
		for _, found := range inWords.FindAllString(string(code), -1) {
			// The demo makes a library of its own.
			if !strings.HasSuffix(found, "curator demo") {
				t.Errorf("%s: give the command to hint.Run as arguments: %s", file, found)
			}
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}
