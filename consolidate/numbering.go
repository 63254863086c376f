package consolidate

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"curator/internal/change"
)

// A numbering translates between the blocks of a group, as the model saw them, and those of one merge.
// They differ when the merge leaves a skill out, or has another skill as its umbrella.
type numbering struct {
	// own maps a shown number to the merge's, and shown is the reverse. A block that an umbrella keeps
	// outside its text, such as an instruction in its frontmatter, maps to 0.
	own, shown map[int]int
}

func newNumbering(shown, own change.Outline) numbering {
	n := numbering{own: map[int]int{}, shown: map[int]int{}}
	left := map[string][]change.Block{}
	for _, block := range own.Blocks {
		left[block.Skill] = append(left[block.Skill], block)
	}
	for _, block := range shown.Blocks {
		rest, isMerged := left[block.Skill]
		if !isMerged {
			continue
		}
		n.own[block.Number] = 0
		if len(rest) > 0 && strings.TrimSpace(rest[0].Text) == strings.TrimSpace(block.Text) {
			n.own[block.Number], n.shown[rest[0].Number], left[block.Skill] = rest[0].Number, block.Number, rest[1:]
		}
	}
	return n
}

func (n numbering) plan(asked change.Plan) (*change.Plan, error) {
	var faults []error
	translate := func(list *string) {
		var err error
		*list, err = renumber(*list, n.own)
		faults = append(faults, err)
	}
	for _, file := range asked.Files {
		for i := range file.Parts {
			translate(&file.Parts[i].Blocks)
		}
	}
	for i := range asked.Superseded {
		dropped := &asked.Superseded[i]
		if n.own[dropped.By] == 0 {
			faults = append(faults, fmt.Errorf(`"by" is %d, which is no block of this merge's skills`, dropped.By))
		}
		translate(&dropped.Blocks)
		dropped.By = n.own[dropped.By]
	}
	return &asked, errors.Join(faults...)
}

// blockList matches the numbers in the errors of package change.
var blockList = regexp.MustCompile(`((?:\bblocks? |superseded by |twice: |paths: ))(\d+(?:(?:[,-]| and )\d+)*)`)

// explain puts an error about the merge's blocks in the numbers that the model knows.
func (n numbering) explain(err error) error {
	return errors.New(blockList.ReplaceAllStringFunc(err.Error(), func(match string) string {
		parts := blockList.FindStringSubmatch(match)
		list, err := renumber(strings.ReplaceAll(parts[2], " and ", ","), n.shown)
		if err != nil {
			return match
		}
		return parts[1] + list
	}))
}

// renumber translates a list such as "3-9,14".
func renumber(list string, table map[int]int) (string, error) {
	var runs [][2]int
	for item := range strings.SplitSeq(strings.ReplaceAll(list, "–", "-"), ",") {
		if strings.TrimSpace(item) == "" {
			continue
		}
		ends := strings.SplitN(item, "-", 2)
		first, firstErr := strconv.Atoi(strings.TrimSpace(ends[0]))
		last, lastErr := strconv.Atoi(strings.TrimSpace(ends[len(ends)-1]))
		if firstErr != nil || lastErr != nil || last < first {
			return "", fmt.Errorf(`%q is no block or rising range: write them like "3-9,14"`, item)
		}
		for number := first; number <= last; number++ {
			switch to, isKnown := table[number]; {
			case !isKnown:
				return "", fmt.Errorf("%d, in %q, is no block of this merge's skills", number, item)
			case to == 0:
			case len(runs) > 0 && runs[len(runs)-1][1] == to-1:
				runs[len(runs)-1][1] = to
			default:
				runs = append(runs, [2]int{to, to})
			}
		}
	}
	items := make([]string, len(runs))
	for i, run := range runs {
		items[i] = strings.Join(slices.Compact([]string{strconv.Itoa(run[0]), strconv.Itoa(run[1])}), "-")
	}
	return strings.Join(items, ","), nil
}
