package repo

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"curator/internal/durable"
	"curator/internal/gitstore"
	"curator/internal/library/layout"
	"curator/internal/regular"
)

// hermesFiles are at the top of the library. They change all the time and must never be rewound through git.
var hermesFiles = []string{
	".usage.json*", ".usage_*.tmp", "..usage*.tmp", ".curator_state*", "..curator_state*", ".curator_suppressed*",
	".bundled_manifest*", ".curator_ledger.jsonl*", ".curator_backups", ".hub", ".locks",
}

func isHermesFile(file string) bool {
	top, _, _ := strings.Cut(strings.ToLower(file), "/")
	return slices.ContainsFunc(hermesFiles, func(pattern string) bool { ok, _ := path.Match(pattern, top); return ok })
}

// WithoutHermesFiles returns a tree less Hermes's state files, which a repository made by hand may track.
func WithoutHermesFiles(tree gitstore.Tree) gitstore.Tree {
	return tree.Without(isHermesFile, func(dir string) bool { return !isHermesFile(dir) })
}

// untracked are caches, environments, key files and the finder skill, at any depth.
var untracked = func() []string {
	rules := []string{durable.TempPrefix + "*", ".DS_Store", "Thumbs.db", "*.swp", "*.pyc", layout.Finder}
	for _, folder := range layout.CacheFolders {
		rules = append(rules, folder+"/")
	}
	return append(rules, layout.KeyRules...)
}()

// isAlwaysIgnored reports whether our own rules ignore a file or folder of this name wherever it is.
func isAlwaysIgnored(file string) bool {
	return slices.Contains(untracked, path.Base(file)) || slices.Contains(untracked, path.Base(file)+"/")
}

// writeRules keeps the rules in the git directory, where they outlast Hermes's rollback and bind no outer repository.
func writeRules(store *gitstore.Store) error {
	var rules []string
	for _, name := range hermesFiles {
		rules = append(rules, "/"+name)
	}
	if err := setBlock(infoFile(store, "exclude"), "not tracked", append(rules, untracked...)); err != nil {
		return err
	}
	return setBlock(infoFile(store, "attributes"), "bytes are stored exactly",
		[]string{"* -text -filter -ident -working-tree-encoding"})
}

// The titles of the lists of single paths that git ignores.
const (
	untrackable  = "nested clones and files over the size limit"
	ignoredMoved = "ignored before they moved"
)

// leaveOut has git ignore paths, and those of the list's earlier ones for which still is true.
func leaveOut(store *gitstore.Store, title string, paths []string, still func(path string) bool) error {
	file := infoFile(store, "exclude")
	escape := strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, " ", `\ `)
	_, rules, _ := splitBlock(file, title)
	rules = slices.DeleteFunc(rules, func(rule string) bool { return !still(pathOfRule(rule)) })
	for _, path := range paths {
		if !strings.ContainsAny(path, "\r\n") {
			rules = append(rules, "/"+escape.Replace(path))
		}
	}
	return setBlock(file, title, rules)
}

// listedPaths returns the paths in one of those lists.
func listedPaths(store *gitstore.Store, title string) []string {
	_, paths, _ := splitBlock(infoFile(store, "exclude"), title)
	for i, rule := range paths {
		paths[i] = pathOfRule(rule)
	}
	return paths
}

var unescapeRule = strings.NewReplacer(`\\`, `\`, `\*`, "*", `\?`, "?", `\[`, "[", `\ `, " ")

func pathOfRule(rule string) string { return unescapeRule.Replace(strings.Trim(rule, "/")) }

func infoFile(store *gitstore.Store, name string) string {
	return filepath.Join(store.CommonDir(), "info", name)
}

const blockEnd = "# curator: end\n"

func blockStart(title string) string { return "# curator: " + title + "\n" }

// splitBlock returns the lines of one of our blocks in a file, and the text around it.
func splitBlock(file, title string) (before string, lines []string, after string) {
	data, _ := regular.ReadFile(file)
	before, rest, _ := strings.Cut(string(data), blockStart(title))
	block, after, _ := strings.Cut(rest, blockEnd)
	if before != "" && !strings.HasSuffix(before, "\n") {
		before += "\n"
	}
	return before, strings.FieldsFunc(block, func(r rune) bool { return r == '\n' }), after
}

func setBlock(file, title string, lines []string) error {
	// Taken for empty, a file that cannot be read would lose the person's own lines.
	if _, err := regular.ReadFile(file); err != nil && !isAbsence(err) {
		return err
	}
	before, old, after := splitBlock(file, title)
	if slices.Equal(old, lines) {
		return nil
	}
	if len(lines) > 0 {
		before += blockStart(title) + strings.Join(lines, "\n") + "\n" + blockEnd
	}
	return durable.WriteFile(file, []byte(before+after), 0o644)
}
