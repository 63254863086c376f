package scan

import (
	"net/url"
	"slices"
	"strings"
)

// check applies a condition that a rule names because no regular expression can state it.
func (d *document) check(name, matched string) bool {
	switch name {
	case "own-installer":
		return d.isOwnInstaller(matched)
	case "not-own-installer":
		return !d.isOwnInstaller(matched)
	case "foreign-host":
		return sendsToForeignHost(matched)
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
	if address == nil || address.Scheme != "https" || address.User != nil || term("SHADY_DOWNLOAD").MatchString(command) || !term("INSTALLER_PATH").MatchString(address.Path) {
		return false
	}
	host := address.Hostname()
	names := slices.DeleteFunc(words(host[:strings.LastIndexByte(host, '.')+1]+address.Path), term("COMMON_URL_WORD").MatchString)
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
