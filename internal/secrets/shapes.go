package secrets

import (
	"path"
	"slices"
	"strings"

	"curator/internal/text"
)

const (
	shortestPassword = 7
	shortestKey      = 16
)

// isMixed rules out words and numbers cheaply: a secret has letters and a digit, or changes case often.
func isMixed(value string) bool {
	letters, digits, humps := 0, 0, 0
	for i := range len(value) {
		switch c := value[i]; {
		case isDigit(c):
			digits++
		case isAlnum(c):
			letters++
			if i > 0 && isUpper(c) && isLower(value[i-1]) {
				humps++
			}
		}
	}
	return letters >= 3 && (digits > 0 || humps >= 3)
}

// publicPrefixes start random values that are made to be shown: ids, digests, public keys and parts of names.
var publicPrefixes = strings.Fields(`pk_ phc_ price_ prod_ cus_ acct_ org- org_ proj_ user_ req_ msg_ call_ toolu_
	chatcmpl- sha1- sha256- sha384- sha512- AAAA age1 iVBOR // .`)

// looksGenerated is stricter than [looksRandom], for a value that only nearby words vouch for.
func looksGenerated(value string) bool {
	if len(value) < shortestKey || choppiness(value) < 0.15 || isReference(value) || isLocation(value) {
		return false
	}
	isAddress := strings.HasPrefix(value, "0x") && len(value) == 42
	startsWith := func(prefix string) bool { return strings.HasPrefix(value, prefix) }
	if isAddress || slices.ContainsFunc(publicPrefixes, startsWith) {
		return false
	}
	// A name with numbers in it, such as a model's, has short parts and few changes within them.
	longest := ""
	for part := range strings.FieldsFuncSeq(value, func(r rune) bool { return !isAlnum(byte(r)) }) {
		if len(part) > len(longest) {
			longest = part
		}
	}
	isChoppy := choppiness(value) >= 0.3 || len(longest) >= 12 && choppiness(longest) >= 0.18
	return isChoppy && entropy(value) >= 3 && !isPlaceholder(value)
}

// technicalTerms have digits, and turn up in sentences about passwords.
var technicalTerms = strings.Fields(`sha1 sha2 sha3 sha5 sha- md5 aes argon2 pbkdf base32 base64 utf8 utf- oauth 2fa
	ed25519 rsa pkcs x509 wpa2 wpa3 python ipv4 ipv6 chacha int32 int64 varchar password`)

// looksChosen reports whether a person could have chosen value for a password.
func looksChosen(value string) bool {
	if len(value) > 64 || !strings.ContainsAny(value, "0123456789") || isStandIn(value) || isLocation(value) {
		return false
	}
	isMeasure := isDigit(value[0]) && strings.Contains(value, "-") && value == strings.ToLower(value)
	isCode := strings.IndexByte("-#.@&^", value[0]) >= 0 || strings.Contains(value, "/") || isVariableName(value) ||
		isIdentifier(value) || strings.ContainsAny(value, "([=|") && !strings.ContainsAny(value, "!#%^&")
	return !isMeasure && !isCode && !text.ContainsAny(strings.ToLower(value), technicalTerms...)
}

// isStandIn reports whether value is what people write in place of a password.
func isStandIn(value string) bool {
	return isReference(value) || isPlaceholder(value) || isStockPassword(value)
}

// isVariableName reports whether value reads like DB_HOST_2 or PASSWORD.
func isVariableName(value string) bool {
	return span(value, 0, isWord) == len(value) && value == strings.ToUpper(value) &&
		(strings.Contains(value, "_") || !strings.ContainsAny(value, "0123456789"))
}

// readsAsCode reports whether a value without quotes is made of words, like x509.ParseKey or want_e2ee.
func readsAsCode(value string) bool {
	if span(value, 0, isDotted) < len(value) || isDigit(value[0]) {
		return false
	}
	if len(value) < shortestKey {
		return strings.ContainsAny(value, "._") && isLower(value[0])
	}
	inWords := 0
	for run := range strings.FieldsFuncSeq(value, func(r rune) bool { return !isLower(byte(r)) }) {
		if len(run) >= 3 && strings.ContainsAny(run, "aeiouy") {
			inWords += len(run)
		}
	}
	// Random lower-case text has such runs too, but no capitals or signs between them.
	isJoined := value != strings.ToLower(value) || strings.ContainsAny(value, "._")
	return isJoined && (inWords*2 >= len(value) || text.ContainsAny(value, "Key", "Token", "Secret", "Password"))
}

// isLocation reports whether value is a path, a file's name, a host, a mail address or owner/repo@commit.
func isLocation(value string) bool {
	ending := strings.TrimPrefix(path.Ext(value), ".")
	hasEnding := len(ending) >= 2 && len(ending) <= 5 && span(ending, 0, isLower) == len(ending)
	isPinned := strings.Contains(value, "/") && strings.Contains(value, "@")
	return hasEnding || isPinned || isPath(value) || strings.Contains(value, `\`)
}
