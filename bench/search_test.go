//go:build bench

package bench

import (
	"encoding/json"
	"os"
	"os/exec"
	"path"
	"slices"
	"strings"
	"testing"

	"curator/internal/find"
	"curator/internal/testenv"
)

// BenchmarkFind times the whole command, as an agent calls it.
func BenchmarkFind(b *testing.B) {
	h := newHome(b, large).settled()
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
					cmd := h.curator("find", words)
					cmd.Env = append(cmd.Env, "CURATOR_ACTOR=agent")
					if !strings.Contains(h.must(cmd), "read: ") {
						b.Fatal("found nothing")
					}
				},
				func() { h.must(exec.Command("grep", append(grep, h.library())...)) },
			)
			reportRatio(b, "x-grep", costs[0].wall, costs[1].wall)
			reportRatio(b, "x-grep-cpu", costs[0].cpu, costs[1].cpu)
			b.ReportMetric(float64(costs[0].cpu.Milliseconds()), "cpu-ms")
		})
	}
}

// BenchmarkSearchQuality counts the requests that have a right skill among the first hits, in the whole corpus.
func BenchmarkSearchQuality(b *testing.B) {
	h := &home{b: b, dir: b.TempDir()}
	corpus := testenv.Corpus(b)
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
		cmd := h.curator("find", "--json", "--dir", corpus, "--", words)
		cmd.Dir = corpus
		var hits []find.Hit
		if err := json.Unmarshal([]byte(h.must(cmd)), &hits); err != nil {
			b.Fatal(err)
		}
		var found []string
		for _, hit := range hits {
			found = append(found, path.Base(hit.Path))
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
