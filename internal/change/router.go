package change

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"curator/internal/gitstore"
	"curator/internal/hint"
	"curator/internal/secrets"
	"curator/internal/similar/terms"
	"curator/internal/skillmd"
	"curator/internal/text"
)

const (
	// routerIntro and the form of the lines under it are part of the stored format. Every task pays for them.
	routerIntro = "For these tasks, read the file named:"
	// maxWhen is the most characters that say when to read a file, and defaultWhen how many a description gives.
	maxWhen     = 200
	defaultWhen = 100
	// maxBesideRouter is the most tokens of an umbrella's own text that the tasks of its sources may be made to load.
	maxBesideRouter = 100
)

// umbrella is a skill's SKILL.md and manifest, taken apart. Any skill can be opened as one.
type umbrella struct {
	manifest
	dir string
	// file is its SKILL.md, which need not exist.
	file           gitstore.File
	front, newline string
	// routes are the lines of the router.
	routes []string
	// own is the text that is the umbrella's and no routed source's.
	// While that is behind the router, notes is what was written below the router since.
	own, notes string
}

func openUmbrella(tree gitstore.Tree, dir string) (*umbrella, error) {
	u := &umbrella{dir: dir, file: umbrellaFile(tree, dir)}
	if !u.file.Exists() {
		u.file = gitstore.File{Path: dir + "/" + skillmd.FileName, Mode: gitstore.Regular}
	}
	data := tree.Read(u.file.Path)
	var err error
	if u.manifest, err = parseManifest(tree.Read(dir + "/" + ManifestFile)); err != nil {
		err = hint.Run("mend it from an earlier version, see:", "log", dir).Errorf(
			"cannot read %s/%s: %w", dir, ManifestFile, err)
	}
	u.newline = skillmd.Newline(data)
	u.front, u.own = skillmd.Cut(data)
	u.readRouter()
	u.readIndex(tree)
	if u.Own != "" && tree.File(u.ownFile()).IsRegular() {
		u.own, u.notes = string(tree.Read(u.ownFile())), u.own
	} else {
		u.Own = ""
	}
	return u, err
}

// readRouter takes the router and the overview out of the body. An overview that someone has edited is their text.
func (u *umbrella) readRouter() {
	above, below, hasRouter := strings.Cut(u.own, u.newline+routerIntro+u.newline+u.newline)
	if hasRouter {
		u.routes, below = cutLines(below, "- ")
	} else {
		above, below = "", u.own
	}
	rest, hasOverview := strings.CutPrefix(below, u.spell("\n"+u.Overview+"\n"))
	if u.Overview != "" && hasOverview {
		below = rest
	} else {
		u.Overview = ""
	}
	if hasRouter || u.Overview != "" {
		u.own = above + strings.TrimPrefix(below, u.newline)
	}
}

// readIndex turns the index of format 1 into lines of the router. They keep their links, by which an undo finds them.
func (u *umbrella) readIndex(tree gitstore.Tree) {
	above, below, hasIndex := strings.Cut(u.own, indexOpening(u.newline))
	if !hasIndex {
		return
	}
	lines, below := cutLines(below, "- [")
	for _, line := range lines {
		link, when, _ := strings.Cut(line, "): ")
		if described := skillmd.Parse(tree.Read(u.dir + "/" +
			routeTarget(line))).Description; text.Line(described) == when && when != "" {
			line = link + "): " + shortWhen(when)
		}
		u.routes = append(u.routes, line+pathsFromFolder)
	}
	u.own = above + below
}

const pathsFromFolder = " (Its paths start from its own folder.)"

// shortWhen cuts a description by its tokens, since a character of Chinese costs four of English.
func shortWhen(description string) string {
	when := secrets.Excerpt(description, defaultWhen)
	for length := defaultWhen; terms.Tokens(when) > defaultWhen/4+1; length-- {
		when = text.Cut(when, length)
	}
	return when
}

// cutLines takes the leading lines that have a prefix.
func cutLines(s, prefix string) (lines []string, rest string) {
	for strings.HasPrefix(s, prefix) {
		line, after, _ := strings.Cut(s, "\n")
		lines, s = append(lines, strings.TrimSuffix(line, "\r")), after
	}
	return lines, s
}

// routeTarget returns the file that a line of the router leads to.
func routeTarget(line string) string {
	if _, link, isLink := strings.Cut(line, "]("); isLink && strings.HasPrefix(line, "- [") {
		link, _, _ = strings.Cut(link, ")")
		unescaped, _ := url.PathUnescape(link)
		return cmp.Or(unescaped, link)
	}
	file, _, _ := strings.Cut(strings.TrimPrefix(line, "- "), " ")
	return strings.TrimSuffix(file, ":")
}

func (u *umbrella) addRoute(file, when, label string) {
	u.routes = append(u.routes, labelRoute("- "+file+": "+when, label))
}

func (u *umbrella) dropRoute(file string) {
	u.routes = slices.DeleteFunc(u.routes, func(line string) bool { return routeTarget(line) == file })
}

func (u *umbrella) hasRoute(file string) bool {
	return slices.ContainsFunc(u.routes, func(line string) bool { return routeTarget(line) == file })
}

// spell gives a text the umbrella's line endings.
func (u *umbrella) spell(s string) string { return strings.ReplaceAll(s, "\n", u.newline) }

func (u *umbrella) ownFile() string {
	if u.Own == "" {
		return u.file.Path
	}
	return u.dir + "/" + u.Own
}

func (u *umbrella) editFront(edit func(data []byte) []byte) { u.front = string(edit([]byte(u.front))) }

func (u *umbrella) doc() skillmd.Doc { return skillmd.Parse([]byte(u.front)) }

// save writes the umbrella with the router first.
func (u *umbrella) save(tree gitstore.Tree) gitstore.Tree {
	write := func(file gitstore.File, content string) {
		file.Mode, file.ID = cmp.Or(file.Mode, gitstore.Regular), tree.Store().PutBlob([]byte(content))
		tree = tree.With(file)
	}
	head, below := "", u.own
	if u.Own != "" {
		write(tree.File(u.ownFile()), u.own)
		below = u.notes
	}
	if len(u.routes) > 0 {
		head = "\n" + routerIntro + "\n\n" + strings.Join(u.routes, "\n") + "\n"
	}
	if u.Overview != "" {
		head += "\n" + u.Overview + "\n"
	}
	if head != "" && below != "" {
		head += "\n"
	}
	if strings.HasSuffix(u.front, "---") && head+below != "" {
		head = "\n" + head
	}
	write(u.file, u.front+u.spell(head)+below)
	return tree.With(u.fileAt(tree.Store(), u.dir+"/"+ManifestFile))
}
