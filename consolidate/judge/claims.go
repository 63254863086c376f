package judge

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"curator/internal/text"
)

type claimPatterns struct{ clause, deed, denial, name, count *regexp.Regexp }

const numberWords = "zero|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve"

var claimWords = sync.OnceValue(func() claimPatterns {
	return claimPatterns{
		clause: regexp.MustCompile(`[.!]\s+|[;。；]|,? but |,? and (?:I )?(?:left|kept) `),
		deed: regexp.MustCompile(`(?i)\b(merged|consolidated|combined|absorbed|folded|archived|pruned|deleted|removed)\b` +
			`|^(consolidations|prunings):|合并|归档|整合`),
		denial: regexp.MustCompile(`(?i)\b(not|no|none|nothing|never|cannot|could|should|would|refused|already|left|kept)\b` +
			`|n['’]t|\[\]|[未没不无]|保留|建议`),
		name:  regexp.MustCompile("`[^`]+`|[\\w.]+(?:[-_/][\\w.]*\\w)+"),
		count: regexp.MustCompile(`(?i)\b(\d+|` + numberWords + `)\s*(?:\w+ )?(?:skills?\b|个)`),
	}
})

// unbacked returns the statements in a reply that say something was done which no accepted call did.
// changed is the number of skills that the conversation's calls changed.
func unbacked(reply string, changed int, fate func(skill string) Fate) []string {
	words := claimWords()
	var claims []string
	listing := false
	for line := range strings.Lines(reply) {
		line = strings.TrimSpace(line)
		if line == "" {
			continue
		}
		// The items under "Merged:" are claims too.
		item := strings.HasPrefix(line, "- ") || strings.HasPrefix(line, "* ")
		inherited := listing && item
		if heading := strings.HasSuffix(strings.TrimRight(line, "*"), ":") || line[0] == '#'; !item {
			listing = heading && words.deed.MatchString(line) && !words.denial.MatchString(line)
		}
		for _, clause := range words.clause.Split(line, -1) {
			asserts := (inherited || words.deed.MatchString(clause)) && !words.denial.MatchString(clause)
			if asserts && overstates(clause, changed, fate) {
				claims = append(claims, text.Cut(text.Line(clause), 200))
			}
		}
	}
	return claims
}

func overstates(clause string, changed int, fate func(string) Fate) bool {
	words := claimWords()
	backed := false
	for _, name := range words.name.FindAllString(clause, -1) {
		switch fate(strings.Trim(name, "`")) {
		case Untouched:
			return true
		case Changed:
			backed = true
		}
	}
	if match := words.count.FindStringSubmatch(clause); match != nil {
		count, err := strconv.Atoi(match[1])
		if err != nil {
			count = slices.Index(strings.Split(numberWords, "|"), strings.ToLower(match[1]))
		}
		return count > changed
	}
	return changed == 0 && !backed
}
