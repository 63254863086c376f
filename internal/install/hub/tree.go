package hub

import (
	"cmp"
	"context"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"curator/internal/gitstore"
	"curator/internal/hint"
	"curator/internal/skillmd"
)

// tree is a source with folders: a folder on disk, an archive, or a commit of a git repository.
type tree struct {
	// entries are in path order.
	entries []gitstore.File
	// load calls use with the bytes of each entry, in order. It stops a byte past the limit for a file.
	load  func(ctx context.Context, entries []gitstore.File, use func(gitstore.File, []byte) error) error
	close func()
	// git is nil unless the tree is a commit.
	git *quarantine
	// kept holds, by path, the bytes of files that were read ahead.
	kept sync.Map

	// name is what to call a skill at the top.
	name     string
	revision string
	pinned   bool
	trust    Trust
}

// place is where a source points within a tree.
type place struct {
	*tree
	// root is the folder that identifiers are relative to, and dir is the one that was asked for, under it.
	root, dir string
	// identify gives the identifier of a folder under root.
	identify func(dir string) string
}

func (c *Client) open(ctx context.Context, source Source) (p place, err error) {
	under := func(top string) func(string) string { return func(dir string) string { return path.Join(top, dir) } }
	switch source.Kind {
	case Local:
		top := strings.TrimSuffix(source.ID, string(filepath.Separator)+skillmd.FileName)
		p.identify = func(dir string) string { return filepath.Join(top, dir) }
		p.tree, err = c.openFolder(top, Community)
	case Archive:
		address, dir, _ := strings.Cut(source.ID, "#")
		p.dir, p.identify = dir, func(dir string) string { return strings.TrimSuffix(address+"#"+dir, "#") }
		p.tree, err = c.openArchive(ctx, address, source.Ref)
	case Git:
		address, dir, _ := strings.Cut(source.ID, "#")
		p.dir, p.identify = dir, func(dir string) string { return strings.TrimSuffix(address+"#"+dir, "#") }
		p.tree, err = c.openRepository(ctx, address, source.Ref)
	case GitHub, SkillsSh:
		id, prefix := source.ID, ""
		if source.Kind == SkillsSh {
			id, prefix = strings.TrimPrefix(strings.TrimPrefix(id, "skills-sh/"), "skills.sh/"), "skills-sh"
		}
		owner, rest, _ := strings.Cut(id, "/")
		name, dir, _ := strings.Cut(rest, "/")
		p.dir, p.identify = dir, under(path.Join(prefix, owner, name))
		p.tree, err = c.openGitHub(ctx, owner+"/"+name, source.Ref)
	case Official:
		p.dir, p.identify = strings.TrimPrefix(strings.TrimPrefix(source.ID, "official"), "/"), under("official")
		p.tree, p.root, err = c.openOfficial(ctx, source.Ref)
	case Bundled:
		p.dir, p.identify = source.ID, func(string) string { return source.ID }
		p.tree, err = c.openBundled()
	default:
		err = hint.Errorf("install it again from a source that curator knows", "curator cannot fetch from %q", source.Kind)
	}
	return p, err
}

func within(file, dir string) (string, bool) {
	if dir == "" || dir == "." {
		return file, true
	}
	return strings.CutPrefix(file, dir+"/")
}

// manifests returns the SKILL.md files under a folder of the place.
func (p place) manifests(dir string) []gitstore.File {
	return slices.DeleteFunc(slices.Clone(p.entries), func(f gitstore.File) bool {
		_, inside := within(f.Path, path.Join(p.root, dir))
		return !inside || path.Base(f.Path) != skillmd.FileName || f.Mode == gitstore.Gitlink
	})
}

func (p place) dirOf(manifest gitstore.File) string {
	name, _ := within(manifest.Path, p.root)
	return strings.TrimSuffix(strings.TrimSuffix(name, skillmd.FileName), "/")
}

func (p place) list(ctx context.Context, source Source, manifests []gitstore.File) (listings []Listing, err error) {
	p.readAhead(ctx, manifests)
	err = p.read(ctx, manifests, func(f gitstore.File, data []byte) error {
		doc, dir := skillmd.Parse(data), p.dirOf(f)
		source.ID = p.identify(dir)
		name := cmp.Or(doc.Name, path.Base(cmp.Or(dir, p.name)))
		listings = append(listings, Listing{name, doc.Description, source.Kind, source.String()})
		return nil
	})
	return listings, err
}

func (c *Client) listTree(ctx context.Context, source Source) ([]Listing, error) {
	p, err := c.open(ctx, source)
	if err != nil {
		return nil, err
	}
	manifests, err := p.candidates(ctx, source)
	if err != nil {
		return nil, err
	}
	return p.list(ctx, source, manifests)
}

// usualFolders decide between the copies of one skill that a repository keeps for several agents.
var usualFolders = []string{"skills", ".agents/skills", ".claude/skills"}

// named returns the skills that have this name, or else those whose folder has it.
func (p place) named(ctx context.Context, source Source, name string) ([]gitstore.File, error) {
	all := p.manifests("")
	listings, err := p.list(ctx, source, all)
	if err != nil {
		return nil, err
	}
	var found, byFolder []gitstore.File
	for i, f := range all {
		if listings[i].Name == name {
			found = append(found, f)
		} else if path.Base(p.dirOf(f)) == name {
			byFolder = append(byFolder, f)
		}
	}
	if len(found) == 0 {
		found = byFolder
	}
	for _, usual := range usualFolders {
		if i := slices.IndexFunc(found, func(f gitstore.File) bool { return path.Dir(p.dirOf(f)) == usual }); i >= 0 {
			return found[i : i+1], nil
		}
	}
	return found, nil
}

// candidates returns the skills under the folder asked for. A single word may be a skill's name instead,
// which comes before the lone skill in a folder that happens to be called so.
func (p place) candidates(ctx context.Context, source Source) ([]gitstore.File, error) {
	found := p.manifests(p.dir)
	isSkill := slices.ContainsFunc(found, func(f gitstore.File) bool { return p.dirOf(f) == p.dir })
	isAlwaysName := source.Kind == SkillsSh || source.Kind == Bundled
	if !isSkill && p.dir != "" && !strings.Contains(p.dir, "/") && (len(found) < 2 || isAlwaysName) {
		named, err := p.named(ctx, source, p.dir)
		if err != nil {
			return nil, err
		}
		if len(named) > 0 || isAlwaysName && len(found) < 2 {
			found = named
		}
	}
	switch source.ID = p.identify(""); {
	case len(found) > 0:
		return found, nil
	case p.dir == "" || source.Kind == Bundled:
		return nil, hint.Errorf("a skill is a folder with a "+skillmd.FileName, "it holds no such skill")
	}
	return nil, hint.Run("see what is there with:", "install", "--list", source.String()).Errorf("it has no skill at %s", p.dir)
}

func (c *Client) fetchFromTree(ctx context.Context, b *Bundle) error {
	p, err := c.open(ctx, b.Source)
	if err != nil {
		return err
	}
	found, err := p.candidates(ctx, b.Source)
	if err != nil {
		return err
	}
	found = p.outermost(found)
	if len(found) > 1 {
		listings, err := p.list(ctx, b.Source, found)
		if err != nil {
			return err
		}
		return severalSkills(listings)
	}
	return c.fillFrom(ctx, p, p.dirOf(found[0]), b)
}

// outermost drops the skills that are nested in others, and so come with those.
func (p place) outermost(manifests []gitstore.File) []gitstore.File {
	isSkill := map[string]bool{}
	for _, f := range manifests {
		isSkill[path.Dir(f.Path)] = true
	}
	return slices.DeleteFunc(slices.Clone(manifests), func(f gitstore.File) bool {
		for dir := path.Dir(f.Path); dir != "."; {
			dir = path.Dir(dir)
			if isSkill[dir] {
				return true
			}
		}
		return false
	})
}

// fillFrom makes b the skill in a folder of the place.
func (c *Client) fillFrom(ctx context.Context, p place, dir string, b *Bundle) error {
	b.Source.ID, b.Name = p.identify(dir), path.Base(cmp.Or(dir, p.name))
	b.Revision, b.Pinned, b.Trust = p.revision, p.pinned, p.trust
	// The repository is Hermes's own, but only its official skills are shipped as such.
	if b.Trust == Builtin && b.Source.Kind != Official && b.Source.Kind != Bundled {
		b.Trust = Trusted
	}
	if b.Source.Kind == Official && strings.Contains(dir, "/") {
		b.Category = path.Dir(dir)
	}
	folder := path.Join(".", p.root, dir)
	copying := copier{tree: p.tree, bundle: b}
	if b.Source.Kind == Local {
		copying.outer = func(link string) (*tree, string) { return c.committed(ctx, p.identify(link)) }
	}
	if err := copying.folder(ctx, folder, ""); err != nil {
		return err
	}
	b.findReads(p.outside(dir, b.Source))
	return nil
}
