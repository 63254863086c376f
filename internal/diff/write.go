package diff

import (
	"bufio"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"curator/internal/text"
)

// Options say who reads the patch.
type Options struct {
	Color bool
	// Terminal is for a person, and gives up applying the patch: control characters are spelled out,
	// pure moves and copies are folded, and a change of line endings alone takes one line.
	Terminal bool
}

type style string

const (
	plain style = ""
	bold  style = "\x1b[1m"
	red   style = "\x1b[31m"
	green style = "\x1b[32m"
	cyan  style = "\x1b[36m"
)

// Write writes files as git-style patches, in the order given.
func Write(w io.Writer, files []File, opts Options) error {
	p := printer{bufio.NewWriter(w), opts}
	for _, group := range p.groups(files) {
		if opts.Terminal && group.Folded() {
			p.line(bold, strings.ReplaceAll(group.String(), "\n", `\n`))
			continue
		}
		for _, f := range splitTypeChange(group.Files[0]) {
			if err := p.file(f); err != nil {
				_ = p.out.Flush()
				return err
			}
		}
	}
	return p.out.Flush()
}

// splitTypeChange turns a file that became a link, or the reverse, into the two patches that git needs.
func splitTypeChange(f File) []File {
	switch {
	case !f.paired() || f.Old.Mode&modeType == f.New.Mode&modeType:
		return []File{f}
	case f.Copy:
		return []File{{New: f.New}}
	}
	return []File{{Old: f.Old}, {New: f.New}}
}

type printer struct {
	out *bufio.Writer
	Options
}

func (p printer) groups(files []File) []Group {
	if p.Terminal {
		return Fold(files)
	}
	groups := make([]Group, len(files))
	for i := range files {
		groups[i].Files = files[i : i+1]
	}
	return groups
}

func (p printer) line(s style, line string) {
	if p.Terminal {
		line = text.Safe(strings.ToValidUTF8(line, "\ufffd"))
	}
	if p.Color && s != plain {
		line = string(s) + line + "\x1b[m"
	}
	fmt.Fprintln(p.out, line)
}

func (p printer) file(f File) error {
	content, err := f.Compare()
	if err != nil {
		return err
	}
	headers := extendedHeaders(f, content)
	if len(headers) == 0 && len(content.Hunks) == 0 {
		return nil
	}
	oldPath := f.Path()
	if f.Old != nil {
		oldPath = f.Old.Path
	}
	from, to := quote("a/"+oldPath), quote("b/"+f.Path())
	for _, header := range append([]string{"diff --git " + from + " " + to}, headers...) {
		p.line(bold, header)
	}
	if f.Old == nil {
		from = "/dev/null"
	}
	if f.New == nil {
		to = "/dev/null"
	}
	switch {
	case content.Binary:
		p.line(plain, "Binary files "+from+" and "+to+" differ")
	case p.Terminal && content.Endings != "":
		p.line(plain, "only line endings changed: "+content.Endings)
	case len(content.Hunks) > 0:
		p.line(bold, "--- "+delimit(from))
		p.line(bold, "+++ "+delimit(to))
		p.hunks(content.Hunks)
	}
	return nil
}

func extendedHeaders(f File, content Content) []string {
	var headers []string
	switch {
	case f.Old == nil:
		headers = append(headers, fmt.Sprintf("new file mode %06o", f.New.Mode))
	case f.New == nil:
		headers = append(headers, fmt.Sprintf("deleted file mode %06o", f.Old.Mode))
	case f.Old.Mode != f.New.Mode:
		headers = append(headers, fmt.Sprintf("old mode %06o", f.Old.Mode), fmt.Sprintf("new mode %06o", f.New.Mode))
	}
	if f.relocated() {
		if !content.Binary && len(content.Hunks) == 0 {
			headers = append(headers, "similarity index 100%")
		}
		verb := "rename"
		if f.Copy {
			verb = "copy"
		}
		headers = append(headers, verb+" from "+quote(f.Old.Path), verb+" to "+quote(f.New.Path))
	}
	if content.Binary {
		// With whole hashes, git applies the patch wherever it has the new blob.
		headers = append(headers, "index "+content.oldID+".."+content.newID)
	}
	return headers
}

func (p printer) hunks(hunks []Hunk) {
	styles := map[Op]style{Add: green, Remove: red}
	for _, hunk := range hunks {
		p.line(cyan, hunk.Header())
		// Where every line ends in CRLF, spelling out each CR tells a reader nothing.
		hideCR := p.Terminal && !slices.ContainsFunc(hunk.Lines, func(line Line) bool {
			return strings.HasSuffix(line.Text, "\n") && !strings.HasSuffix(line.Text, "\r\n")
		})
		for _, line := range hunk.Lines {
			body, ended := strings.CutSuffix(line.Text, "\n")
			if hideCR && ended {
				body = strings.TrimSuffix(body, "\r")
			}
			p.line(styles[line.Op], string(line.Op)+body)
			if !ended {
				p.line(plain, `\ No newline at end of file`)
			}
		}
	}
}

// delimit ends a name that holds a space with a tab, as patch programs expect.
func delimit(name string) string {
	if strings.Contains(name, " ") {
		return name + "\t"
	}
	return name
}

// quote writes a path as git does with core.quotePath off: other scripts stay readable.
func quote(name string) string {
	var out strings.Builder
	valid := utf8.ValidString(name)
	for _, c := range []byte(name) {
		switch i := strings.IndexByte("\t\n\r\"\\", c); {
		case i >= 0:
			out.WriteString(`\` + `tnr"\`[i:i+1])
		case c < ' ' || c == 0x7f || c >= 0x80 && !valid:
			fmt.Fprintf(&out, `\%03o`, c)
		default:
			out.WriteByte(c)
		}
	}
	if out.Len() == len(name) {
		return name
	}
	return `"` + out.String() + `"`
}
