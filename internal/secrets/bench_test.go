package secrets

import (
	"os"
	"path/filepath"
	"testing"
)

// BenchmarkFind reads the manual, which has prose, tables and commands as skills do.
func BenchmarkFind(b *testing.B) {
	pages, _ := filepath.Glob("../../docs/*.md")
	var text string
	for _, page := range pages {
		data, err := os.ReadFile(page)
		if err != nil {
			b.Fatal(err)
		}
		text += string(data)
	}
	searches := map[string]func(string) []Finding{"both searches": Find, "prefixes and assignments": findMarked}
	for name, find := range searches {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				find(text)
			}
		})
	}
}
