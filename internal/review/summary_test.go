package review_test

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/clipperhouse/displaywidth"

	"curator/internal/review"
)

func TestWrapFitsAndHidesNothing(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 7))
	pieces := []string{"a", "word", " ", " ", "备份", "e\u0301", "👍", "\t", "\n", strings.Repeat("x", 30)}
	for range 2000 {
		content, width := "", 8+random.IntN(30)
		for range random.IntN(40) {
			content += pieces[random.IntN(len(pieces))]
		}
		joined := ""
		for _, line := range review.Wrap(review.Plain, content, width) {
			joined += line.Text
			if displaywidth.String(line.Text) > width {
				t.Fatalf("%q is wider than %d, from %q", line.Text, width, content)
			}
		}
		if strings.Join(strings.Fields(joined), "") != strings.Join(strings.Fields(content), "") {
			t.Fatalf("%q became %q", content, joined)
		}
	}
}
