// Package hub finds and fetches other people's skills. It never runs what it fetches, and never
// writes to a library: a [Bundle] is held in memory, and git works in a temporary quarantine.
package hub

import (
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"curator/internal/hint"
	"curator/internal/secrets"
)

// Kind is a sort of source, spelled as in Hermes's lock.json.
type Kind string

// The kinds. Hermes knows all but Local, Git, Archive and Bundled.
const (
	Local     Kind = "local"
	Git       Kind = "git"
	GitHub    Kind = "github"
	URL       Kind = "url"
	WellKnown Kind = "well-known"
	Official  Kind = "official"
	SkillsSh  Kind = "skills.sh"
	ClawHub   Kind = "clawhub"
	LobeHub   Kind = "lobehub"
	BrowseSh  Kind = "browse-sh"
	// Archive is a ZIP or tar file, by its path or URL.
	Archive Kind = "archive"
	// Bundled is a skill that ships with Hermes. Its ID is the skill's name.
	Bundled Kind = "bundled"
)

// Source names a skill, or a place that holds several, at exactly one kind of source.
// Nothing falls through to another kind, so a slip of the finger cannot install a stranger's skill.
type Source struct {
	Kind Kind
	// ID is the identifier in Hermes's lock.json.
	ID string
	// Ref is a branch, tag, commit or version, or "" for the newest.
	Ref string
}

// hasFolders reports whether the source is read as a tree.
func (s Source) hasFolders() bool {
	return !slices.Contains([]Kind{URL, WellKnown, ClawHub, LobeHub, BrowseSh}, s.Kind)
}

// String spells the source as a person would type it, less any password.
func (s Source) String() string {
	typed := secrets.Mask(withoutPassword(s.ID))
	switch {
	case s.Kind == ClawHub:
		typed = "clawhub/" + typed
	case s.Kind == GitHub:
		typed = spellGitHub(typed)
	case s.Kind == Git && s.Ref != "" && !strings.Contains(typed, "#"):
		typed += "#"
	}
	if s.Ref != "" {
		typed += "@" + s.Ref
	}
	return typed
}

// spellGitHub gives a full address where the owner has the name of a hub.
func spellGitHub(id string) string {
	if source, err := parseIdentifier(id); err == nil && source.Kind != GitHub {
		return "https://github.com/" + id
	}
	return id
}

// withoutPassword keeps credentials out of commits and logs. Over HTTP a lone user name is often a token.
func withoutPassword(address string) string {
	scheme, rest, _ := strings.Cut(address, "://")
	authority, _, _ := strings.Cut(rest, "/")
	at := strings.LastIndexByte(authority, '@')
	if at >= 0 && (strings.Contains(scheme, "http") || strings.Contains(authority[:at], ":")) {
		return scheme + "://" + rest[at+1:]
	}
	return address
}

var sourceForms = hint.Run("give a folder, a git URL, owner/repo/path or a URL to a SKILL.md, or look with:",
	"search", "WORDS")

// parse reads a source as typed. It gives the zero Kind for a bare name, which needs a search.
func parse(typed string) (Source, error) {
	if source, ok := parseLocal(typed); ok {
		return source, nil
	}
	if filepath.IsAbs(typed) || strings.HasPrefix(typed, ".") || strings.HasPrefix(typed, "~") {
		return Source{}, sourceForms.Errorf("there is no folder %s", typed)
	}
	if address, ok := strings.CutPrefix(typed, "github.com/"); ok {
		typed = "https://github.com/" + address
	}
	if strings.Contains(typed, ":") {
		return parseURL(typed)
	}
	return parseIdentifier(typed)
}

// parseIdentifier reads the forms that name no host and no folder.
func parseIdentifier(typed string) (Source, error) {
	if rest, ok := strings.CutPrefix(typed, "clawhub/"); ok {
		typed = "clawhub/" + clawHubID(rest)
	}
	id, ref, _ := strings.Cut(strings.Trim(typed, "/"), "@")
	if checkPath(id) != nil || strings.HasPrefix(id, "-") {
		return Source{}, sourceForms.Errorf("%q is not a source", typed)
	}
	first, rest, nested := strings.Cut(id, "/")
	switch {
	case !nested:
		return Source{ID: id, Ref: ref}, nil
	case first == "official":
		return Source{Official, id, ref}, nil
	case first == "skills-sh" || first == "skills.sh":
		return Source{SkillsSh, "skills-sh/" + rest, ref}, nil
	case first == "clawhub":
		return Source{ClawHub, rest, ref}, nil
	case first == "lobehub":
		return Source{LobeHub, id, ref}, nil
	case first == "browse-sh" || first == "browse.sh":
		return Source{BrowseSh, "browse-sh/" + rest, ref}, nil
	}
	return Source{GitHub, strings.TrimSuffix(id, "/SKILL.md"), ref}, nil
}

func parseURL(typed string) (Source, error) {
	address, marked := strings.CutPrefix(typed, "well-known:")
	parsed, err := url.Parse(address)
	if err != nil || parsed.Scheme != "http" && parsed.Scheme != "https" {
		if marked || strings.HasPrefix(typed, "-") {
			return Source{}, sourceForms.Errorf("%q is not a source", withoutPassword(typed))
		}
		return parseGit(typed), nil
	}
	parts := strings.Split(strings.Trim(parsed.Path, "/"), "/")
	switch {
	case isArchiveName(parsed.Path) && !marked:
		return Source{Kind: Archive, ID: address}, nil
	case marked || parts[0] == "" || siteDirIn(parsed.Path) != "":
		return Source{Kind: WellKnown, ID: "well-known:" + address}, nil
	case parsed.Host == "skills.sh" && len(parts) >= 2:
		return parseIdentifier("skills-sh/" + strings.Join(parts, "/"))
	case parsed.Host == "clawhub.ai" && len(parts) >= 2 && parts[0] != "api":
		return parseIdentifier("clawhub/" + strings.Join(parts, "/"))
	case parsed.Host == "github.com" && len(parts) >= 4 && (parts[2] == "tree" || parts[2] == "blob"):
		id := strings.TrimSuffix(strings.Join(append(parts[:2:2], parts[4:]...), "/"), "/SKILL.md")
		return Source{GitHub, id, parts[3]}, checkPath(id)
	case parsed.Host == "github.com" && len(parts) >= 2 && parsed.User == nil && parsed.Fragment == "":
		parts[1] = strings.Replace(parts[1], ".git", "", strings.Count(parts[1]+"@", ".git@"))
		id, ref, _ := strings.Cut(strings.Join(parts, "/"), "@")
		return Source{GitHub, id, ref}, checkPath(id)
	case strings.HasSuffix(strings.ToLower(parsed.Path), ".md"):
		return Source{Kind: URL, ID: address}, nil
	}
	return parseGit(typed), nil
}

// parseGit reads URL#folder@ref, and also URL.git/folder@ref.
func parseGit(typed string) Source {
	repository, rest, ok := strings.Cut(typed, "#")
	if !ok {
		for _, mark := range []string{".git/", ".git@"} {
			if i := strings.LastIndex(typed, mark); i >= 0 {
				repository, rest = typed[:i+len(".git")], typed[i+len(".git"):]
			}
		}
	}
	dir, ref, _ := strings.Cut(rest, "@")
	dir = strings.Trim(dir, "/")
	if dir != "" {
		repository += "#" + dir
	}
	return Source{Git, repository, ref}
}
