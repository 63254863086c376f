package scan

import (
	"bytes"
	"embed"
	"fmt"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"sync"

	"gopkg.in/yaml.v3"

	"curator/internal/secrets"
	"curator/internal/text"
)

//go:embed rules/*.yaml
var ruleFiles embed.FS

// rule is one entry of rules/*.yaml. rules/terms.yaml explains the fields.
type rule struct {
	ID       string   `yaml:"id"`
	Severity Severity `yaml:"severity"`
	Why      string   `yaml:"why"`
	Keywords []string `yaml:"keywords"`
	Match    pattern  `yaml:"match"`
	With     pattern  `yaml:"with"`
	Near     pattern  `yaml:"near"`
	Unless   pattern  `yaml:"unless"`
	Check    string   `yaml:"check"`

	category string
}

type ruleFile struct {
	Category string            `yaml:"category"`
	Terms    map[string]string `yaml:"terms"`
	Rules    []*rule           `yaml:"rules"`
}

// pattern is a regular expression that is compiled on first use, since most scans need few.
type pattern struct {
	compiled func() *regexp.Regexp
	need     func() *need
}

// UnmarshalYAML reads one expression, or a list of alternatives.
func (p *pattern) UnmarshalYAML(node *yaml.Node) error {
	alternatives := []string{node.Value}
	if node.Kind == yaml.SequenceNode {
		if err := node.Decode(&alternatives); err != nil {
			return err
		}
	}
	*p = newPattern(strings.Join(alternatives, "|"))
	return nil
}

func newPattern(source string) pattern {
	return pattern{
		compiled: sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(builtInRules().expand(source)) }),
		need: sync.OnceValue(func() *need {
			parsed, err := syntax.Parse(builtInRules().expand(source), syntax.Perl)
			if err != nil {
				panic(err)
			}
			return new(needOf(parsed))
		}),
	}
}

func (p pattern) findAll(s string) [][]int {
	if !p.need().isMet(s) {
		return nil
	}
	return p.compiled().FindAllStringIndex(s, maxMatches+1)
}

func (p pattern) isSet() bool           { return p.compiled != nil }
func (p pattern) matches(s string) bool { return p.isSet() && p.compiled().MatchString(s) }

type ruleSet struct {
	rules []*rule
	terms map[string]string
	named map[string]pattern
	// keywords is a hash table on each keyword's first three bytes.
	keywords [1 << 12][]keyword
}

type keyword struct {
	text string
	rule *rule
}

var (
	loadOnce sync.Once
	loaded   *ruleSet
)

func builtInRules() *ruleSet {
	loadOnce.Do(func() {
		loaded = &ruleSet{terms: map[string]string{}, named: map[string]pattern{}}
		entries, _ := ruleFiles.ReadDir("rules")
		for _, entry := range entries {
			if err := loaded.load("rules/" + entry.Name()); err != nil {
				panic(fmt.Sprintf("built-in %s: %v", entry.Name(), err))
			}
		}
	})
	return loaded
}

func (b *ruleSet) load(name string) error {
	data, _ := ruleFiles.ReadFile(name) // Reading what is embedded cannot fail.
	var file ruleFile
	decoder := yaml.NewDecoder(bytes.NewReader(data))
	decoder.KnownFields(true)
	if err := decoder.Decode(&file); err != nil {
		return err
	}
	for term, source := range file.Terms {
		b.terms[term], b.named[term] = source, newPattern(source)
	}
	for _, r := range file.Rules {
		r.category, b.rules = file.Category, append(b.rules, r)
		for _, word := range r.Keywords {
			b.keywords[slot(word)] = append(b.keywords[slot(word)], keyword{word, r})
		}
	}
	return nil
}

// expand replaces each <TERM>. Patterns match lower-case text, so capitals cannot mean anything else.
func (b *ruleSet) expand(source string) string {
	for term, meaning := range b.terms {
		if mark := "<" + term + ">"; strings.Contains(source, mark) {
			source = strings.ReplaceAll(source, mark, "(?:"+b.expand(meaning)+")")
		}
	}
	return source
}

func slot(s string) uint32 {
	return (uint32(s[0]) | uint32(s[1])<<8 | uint32(s[2])<<16) * 2654435761 >> 20
}

// candidates returns the rules that have a keyword in s. Only these can match.
func (b *ruleSet) candidates(s string) []*rule {
	var rules []*rule
	for i := 0; i+3 <= len(s); i++ {
		for _, k := range b.keywords[slot(s[i:])] {
			if strings.HasPrefix(s[i:], k.text) && !slices.Contains(rules, k.rule) {
				rules = append(rules, k.rule)
			}
		}
	}
	return rules
}

// term returns a named pattern of rules/terms.yaml.
func term(name string) *regexp.Regexp { return builtInRules().named[name].compiled() }

// builtIn makes a finding of a rule that code applies, and the rule files only describe.
func builtIn(id string, line int, matched string) Finding {
	return builtInRule(id).finding(line, matched)
}

func builtInRule(id string) *rule {
	rules := builtInRules().rules
	return rules[slices.IndexFunc(rules, func(r *rule) bool { return r.ID == id })]
}

func excerpt(lines string) string {
	line := text.SingleSpaced(secrets.Mask(lines))
	return text.Cut(text.Safe(spellInvisible(line)), 160)
}

func (r *rule) finding(line int, matched string) Finding {
	return Finding{
		Line: line, Rule: r.ID, Category: r.category, Severity: r.Severity, Why: r.Why,
		Excerpt: excerpt(matched), matched: text.SingleSpaced(matched),
	}
}
