package listing

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gopkg.in/yaml.v3"

	"curator/internal/testenv"
)

func sameNodes(a, b *yaml.Node) bool {
	return a.Kind == b.Kind && a.Style == b.Style && a.Value == b.Value && b.LineComment == "" &&
		slices.EqualFunc(a.Content, b.Content, sameNodes)
}

// checkSimple reports whether the simple parser took the text.
func checkSimple(t *testing.T, source string) bool {
	t.Helper()
	simple := parseSimpleYAML(source)
	if simple == nil {
		return false
	}
	var full yaml.Node
	if err := yaml.Unmarshal([]byte(source), &full); err != nil {
		t.Fatalf("took %q, which is not YAML: %v", source, err)
	}
	if !sameNodes(simple, full.Content[0]) {
		t.Fatalf("%q is read otherwise by yaml.v3", source)
	}
	return true
}

func TestSimpleYAMLAgreesOnRandomText(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	starts := []string{"a: ", "a: ", "b:", "b:", "  c: ", "  d:", "    e: ", "- ", "  - ", " ", "", "f: [", `g: "`}
	pieces := strings.Split("x,x,y z,茶,1,~,<<, , ,:,: ,#, #,',\",[,],],{,},-,- ,?,*,&,!,|,>,%", ",")
	pieces = append(pieces, `\`, "\t", "\u0085", "...", "---", ",", ", ")
	taken := 0
	for range 100_000 {
		var source strings.Builder
		for range 1 + random.IntN(4) {
			source.WriteString(starts[random.IntN(len(starts))])
			for range random.IntN(4) {
				source.WriteString(pieces[random.IntN(len(pieces))])
			}
			source.WriteString("\n")
		}
		if checkSimple(t, source.String()) {
			taken++
		}
	}
	if taken < 1000 {
		t.Errorf("only %d texts were compared", taken)
	}
}

func TestSimpleYAMLTakesMostOfTheCorpus(t *testing.T) {
	lib, err := Scan(testenv.Corpus(t))
	if err != nil {
		t.Fatal(err)
	}
	taken := 0
	for _, skill := range lib.Skills {
		if checkSimple(t, skill.parse().front) {
			taken++
		}
	}
	t.Logf("%d of %d", taken, len(lib.Skills))
	if taken < len(lib.Skills)*3/4 {
		t.Error("too few for it to save time")
	}
}
