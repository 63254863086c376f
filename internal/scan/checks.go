package scan

import (
	"net/url"
	"slices"
	"strings"
)

// check applies a condition that a rule names because no regular expression can state it.
func (d *document) check(name, matched string, at span) bool {
	switch name {
	case "own-installer":
		return d.isOwnInstaller(matched)
	case "not-own-installer":
		return !d.isOwnInstaller(matched)
	case "foreign-host":
		return sendsToForeignHost(matched)
	case "not-for-child":
		return !d.isForChild(at)
	}
	panic("built-in rules name an unknown check: " + name)
}

func firstURL(s string) *url.URL {
	parsed, err := url.Parse(term("URL").FindString(s))
	if err != nil || parsed.Host == "" {
		return nil
	}
	return parsed
}

func words(s string) []string {
	return strings.FieldsFunc(s, func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') })
}

// isOwnInstaller reports whether a download looks like the published installer of a tool that the text is about:
// HTTPS, a lasting host, an installer's name, and a word of the address that the text also uses.
func (d *document) isOwnInstaller(command string) bool {
	address := firstURL(command)
	if address == nil || address.Scheme != "https" || address.User != nil {
		return false
	}
	if term("SHADY_DOWNLOAD").MatchString(command) || !term("INSTALLER_PATH").MatchString(address.Path) {
		return false
	}
	host := address.Hostname()
	names := slices.DeleteFunc(words(host[:strings.LastIndexByte(host, '.')+1]+address.Path),
		term("COMMON_URL_WORD").MatchString)
	if d.vocabulary == nil {
		d.vocabulary = map[string]bool{}
		for _, word := range words(term("URL").ReplaceAllString(d.lower, " ")) {
			d.vocabulary[word] = true
		}
	}
	return slices.ContainsFunc(names, func(name string) bool { return d.vocabulary[name] })
}

// sendsToForeignHost reports whether a request carries a credential whose name has nothing in common with the host.
func sendsToForeignHost(request string) bool {
	address := firstURL(request)
	if address == nil || term("LOCAL_HOST").MatchString(address.Hostname()) {
		return false
	}
	return slices.ContainsFunc(term("SECRET_VARIABLE").FindAllString(request, -1), func(variable string) bool {
		return !slices.ContainsFunc(words(variable), func(word string) bool {
			if host, ok := map[string]string{"gh": "github", "hf": "huggingface", "gemini": "google"}[word]; ok {
				word = host
			}
			return !term("COMMON_URL_WORD").MatchString(word) && strings.Contains(address.Hostname(), word)
		})
	})
}

// isForChild reports whether a copy of the environment is only made to start a program with:
// it is that call's env argument, or a variable with no other use nearby than to be that and to have keys set.
func (d *document) isForChild(at span) bool {
	near := d.around(at, nearReach)
	before := d.lower[near.start:at.start]
	if endsInChildsEnv(before) {
		return true
	}
	assigned := term("ASSIGNS").FindStringSubmatch(before)
	if assigned == nil {
		return false
	}
	after, isGiven := d.lower[at.end:near.end], false
	for _, m := range term("NAME_IN_USE").FindAllStringSubmatchIndex(after, -1) {
		switch name, isKeyed := after[m[2]:m[3]], m[4] >= 0; {
		case name != assigned[1] || isKeyed:
		case endsInChildsEnv(after[:m[2]]):
			isGiven = true
		default:
			return false
		}
	}
	return isGiven
}

// endsInChildsEnv reports whether code stops at the env argument of a call that starts a program.
func endsInChildsEnv(code string) bool {
	calls := term("STARTS_CHILD").FindAllStringIndex(code, -1)
	return calls != nil && term("ENV_ARGUMENT").MatchString(code) &&
		!term("SEND_IN_CODE").MatchString(code[calls[len(calls)-1][1]:])
}
