package change

import (
	"fmt"
	"slices"
	"strings"

	"curator/internal/gitstore"
	"curator/internal/skillmd"
)

const platformsKey = "platforms"

// platforms are those on which a skill is shown, sorted. None means all.
type platforms []string

func isPlatforms(field skillmd.Field) bool { return field.Key() == platformsKey }

func besidePlatforms(fields []skillmd.Field) []skillmd.Field {
	return slices.DeleteFunc(slices.Clone(fields), isPlatforms)
}

func platformsIn(fields []skillmd.Field) platforms {
	at := slices.IndexFunc(fields, isPlatforms)
	if at < 0 {
		return nil
	}
	return strings.Split(strings.Trim(fields[at].Value, "[]"), ", ")
}

func platformsOf(tree gitstore.Tree, skill string) platforms { return platformsIn(Fields(tree, skill)) }

func (p platforms) covers(other platforms) bool {
	return p == nil || other != nil && !slices.ContainsFunc(other, func(name string) bool {
		return !slices.Contains(p, name)
	})
}

func unite(all ...platforms) platforms {
	if slices.ContainsFunc(all, func(p platforms) bool { return p == nil }) {
		return nil
	}
	union := platforms(slices.Compact(slices.Sorted(slices.Values(slices.Concat(all...)))))
	if slices.Equal(union, platforms{"linux", "macos", "windows"}) {
		return nil
	}
	return union
}

// label says where a part applies, if that is not everywhere that its umbrella is shown.
func (p platforms) label(shown platforms) string {
	if p.covers(shown) {
		return ""
	}
	return strings.Join(p, " and ") + " only"
}

// labelRoute adds a label to a line of the router that has none.
func labelRoute(line, label string) string {
	target, when, _ := strings.Cut(line, ": ")
	if label == "" || strings.HasSuffix(target, " only)") {
		return line
	}
	return target + " (" + label + "): " + when
}

// checkKnown refuses a value such as "linux, macos", which Hermes takes for one platform that does not exist.
func (p platforms) checkKnown(skill string) error {
	if slices.ContainsFunc(p, func(name string) bool { return lettersOf(name) != name }) {
		return fmt.Errorf("the platforms of %s are not a list of names, so they cannot be joined", skill)
	}
	return nil
}
