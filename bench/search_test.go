//go:build bench

package bench

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"curator/internal/library"
	"curator/internal/similar/search"
	"curator/internal/testenv"
)

// documentsIn gives each skill under dir with its own files.
func documentsIn(tb testing.TB, dir string) []search.Document {
	lib := library.Load(library.Input{Location: library.Location{Dir: dir}})
	documents, index := make([]search.Document, len(lib.Skills)), map[*library.Skill]int{}
	for i, skill := range lib.Skills {
		index[skill] = i
		documents[i] = search.Document{Name: skill.Name, Files: []string{filepath.Join(skill.Dir, "SKILL.md")}}
	}
	err := filepath.WalkDir(dir, func(file string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || entry.Name() == "SKILL.md" {
			return err
		}
		if i, ok := index[lib.Owner(strings.TrimPrefix(file, dir+"/"))]; ok {
			documents[i].Files = append(documents[i].Files, file)
		}
		return nil
	})
	if err != nil {
		tb.Fatal(err)
	}
	return documents
}

// BenchmarkSearch times the search, and apart from it the listing of skills and their files.
func BenchmarkSearch(b *testing.B) {
	h := newHome(b, large)
	documents := documentsIn(b, h.library())
	for name, words := range map[string]string{
		"word": "invoice", "chinese": "微信采集", "sentence": "pull the text out of a scanned PDF",
	} {
		b.Run(name, func(b *testing.B) {
			grep := []string{"-rli"}
			for word := range strings.FieldsSeq(words) {
				if len(word) > len("the") {
					grep = append(grep, "-e", word)
				}
			}
			costs := costsSideBySide(7,
				func() {
					if result, err := search.Find(b.Context(), documents, words, 10); err != nil || result.Total == 0 {
						b.Fatal("found nothing", err)
					}
				},
				func() { h.must(exec.Command("grep", append(grep, h.library())...)) },
				func() { documentsIn(b, h.library()) },
			)
			reportRatio(b, "x-grep", costs[0].wall, costs[1].wall)
			reportRatio(b, "x-grep-cpu", costs[0].cpu, costs[1].cpu)
			reportRatio(b, "with-listing-x-grep-cpu", costs[0].cpu+costs[2].cpu, costs[1].cpu)
		})
	}
}

// BenchmarkSearchQuality counts the requests that have a right skill among the first hits, in the whole corpus.
func BenchmarkSearchQuality(b *testing.B) {
	documents := documentsIn(b, testenv.Corpus(b))
	requests, err := os.ReadFile("testdata/find-requests.tsv")
	if err != nil {
		b.Fatal(err)
	}
	var asked, inThree, inTen float64
	for line := range strings.Lines(string(requests)) {
		words, right, ok := strings.Cut(line, "\t")
		if !ok {
			continue
		}
		result, err := search.Find(b.Context(), documents, words, 10)
		if err != nil {
			b.Fatal(err)
		}
		var found []string
		for _, hit := range result.Hits {
			found = append(found, filepath.Base(filepath.Dir(documents[hit.Document].Files[0])))
		}
		isRight := func(folder string) bool { return slices.Contains(strings.Fields(right), folder) }
		place := slices.IndexFunc(found, isRight)
		asked++
		if place >= 0 {
			inTen++
		}
		if place >= 0 && place < 3 {
			inThree++
		} else {
			b.Logf("%q found %v", words, found)
		}
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(asked, "requests")
	b.ReportMetric(inThree, "in-top-3")
	b.ReportMetric(inTen, "in-top-10")
}
