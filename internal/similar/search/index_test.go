package search

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
)

func TestAnIndexAnswersAsFindDoes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	words := strings.Fields("PDF pdfs art start query Queries x264enc pg_dump 404 微信 采集 公众号 用Playwright采集 猫 Größe ÉTÉ été")
	text := func(most int) (s string) {
		for range random.IntN(most) {
			s += words[random.IntN(len(words))] + []string{" ", "", "\n", "-", "，"}[random.IntN(5)]
		}
		return s
	}
	var reads atomic.Int64
	versions := 0
	document := func() Document {
		files := map[string]string{"SKILL.md": "---\ndescription: " + text(4) + "\n---\n" + text(12), "a.md": text(8), "b.md": text(400)}
		versions++
		return Document{
			Name: text(3), Files: []string{"SKILL.md", "a.md", "b.md"}[:1+random.IntN(3)], Version: fmt.Sprint(versions),
			Read: func(file string) []byte { reads.Add(1); return []byte(files[file]) },
		}
	}
	check := func(index *Index, documents []Document) {
		t.Helper()
		query := text(5)
		want, got := find(t, documents, query, 0).Hits, index.Find(query)
		for i, hit := range got.Hits {
			got.Hits[i].Words = got.query.words(got.scans[hit.Document].has, true)
			got.Hits[i].Line = got.Lines(t.Context(), []int{hit.Document})[0]
		}
		if !reflect.DeepEqual(got.Hits, want) {
			t.Fatalf("%q:\n got %+v\nwant %+v", query, got.Hits, want)
		}
	}
	var index *Index
	var documents []Document
	for round := range 60 {
		older, olderDocuments, fresh := index, documents, document()
		documents = slices.Insert(slices.Clone(documents[len(documents)/8:]), 0, fresh)
		random.Shuffle(len(documents), func(i, j int) { documents[i], documents[j] = documents[j], documents[i] })
		reads.Store(0)
		var err error
		if index, err = index.Update(t.Context(), documents); err != nil {
			t.Fatal(err)
		}
		if round < 12 && reads.Load() != int64(len(fresh.Files)) {
			t.Errorf("round %d read %d files, of which %d are new", round, reads.Load(), len(fresh.Files))
		}
		check(index, documents)
		if older != nil {
			check(older, olderDocuments)
		}
	}
	if len(index.readings) > 3*len(documents) {
		t.Errorf("%d readings are kept for %d documents", len(index.readings), len(documents))
	}
}
