package secrets

import (
	"path"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"curator/internal/text"
)

// How far the words that name a value can be from it: in bytes, and in words that say nothing.
const (
	reach    = 160
	maxWords = 7
)

func wordSet(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}

var (
	keyWords = wordSet(`key keys apikey accesskey secretkey appkey authkey privatekey token tokens secret secrets
		credential credentials creds bearer pat authorization auth cookie clave clé chave schlüssel токен ключ`)
	passwordWords = wordSet(`password passwords passwd passphrase passcode passwort kennwort contraseña senha
		пароль psk identified requirepass storepass keypass`)
	// loginWords come before a user and a password.
	loginWords = wordSet(`auth login creds credential credentials authenticate account`)
	// Elsewhere than in a name, these are a verb and a command.
	shortPasswordWords = wordSet(`pass pw pwd`)
	// publicWords name a value that is not secret, even if a key is mentioned before them.
	publicWords = wordSet(`id ids uuid guid sha hash hashed digest checksum md commit revision fingerprint etag
		thumbprint integrity address contract mint version file path url uri name prefix model nonce salt kid arn sid tx 地址`)
	// publicKinds make the key or token after them a public one.
	publicKinds = wordSet(`public pub publishable site cache idempotency primary foreign partition sort object row dedup
		gpg pgp host ssh recv page next continuation sync cursor`)
	// publicEndings make an identifier's value public. In prose they do not: "the key for this tenant is …".
	publicEndings = []string{" tenant", " issuer", " audience", " by key"}
	prepositions  = wordSet(`for of on in at with when and that i you we he she they für de para`)
	// plainWords can stand between a name and its value in code and markup: types, wrappers and defaults.
	plainWords = wordSet(`str string final optional option none null nil undefined static const char bytes text varchar any
		default defaults fallback value val get getenv env or else unwrap field from new b f r u code td cdata
		prod production dev staging test live is was be to by now still currently`)
)

// saidBefore returns what the words before a value say of it. The nearest word that says anything decides.
func saidBefore(before string) nameSense {
	before = strings.ReplaceAll(before, "{ get; set; }", "")
	way := wayToName{isQuoted: before != "" && isQuote(before[len(before)-1])}
	for range 3 * maxWords {
		var word, gap string
		before, word, gap = lastWord(before)
		if word == "" || !way.cross(before, word, gap) {
			return saysNothing
		}
		isAssigned := text.ContainsAny(gap, "=", `":`, "':")
		said, isPlain := wordSays(before, word, isAssigned || strings.HasPrefix(strings.TrimLeft(gap, "*`"), ":"))
		switch {
		case strings.HasSuffix(before, "```"), strings.HasSuffix(before, "</") && (word == "key" || word == "name"):
			// That is a fence's language, or the end of the element that holds the name.
		case said != saysNothing:
			return way.weigh(said, before, gap, isAssigned)
		case isPlain:
		case isAssigned || way.others == maxWords:
			return saysNothing
		default:
			way.others++
		}
		way.nextIsNoun = !isPlain && !isLinkWord(word) && !prepositions[strings.ToLower(word)]
	}
	return saysNothing
}

// wayToName records what lies between a value and the word at hand.
type wayToName struct {
	isQuoted bool
	// others counts the words that are neither a name nor among [plainWords].
	others int
	// isLinked is set by a sign or a word that presents the value, such as ":" or "is".
	isLinked, isDefault, crossedLine bool
	// nextIsNoun is set where the word at hand may only qualify the next, as in "password policy".
	nextIsNoun bool
}

// cross steps back over gap to word. It reports false if that leaves the statement that the value is in.
func (w *wayToName) cross(before, word, gap string) bool {
	w.isDefault = w.isDefault || text.ContainsAny(gap, "||", "??", "?:") ||
		slices.Contains([]string{"getenv", "environ", "fallback"}, word)
	lineEnd, _, crosses := strings.Cut(gap, "\n")
	switch {
	case crosses && (w.others > 0 || w.crossedLine || endsInBase64(before+word)):
		return false
	case crosses && strings.HasSuffix(before, "```"):
	case crosses:
		w.crossedLine, w.isLinked = true, strings.ContainsAny(lineEnd, ":：>")
	case w.others > 0 && !w.isDefault && strings.HasPrefix(gap, ", "):
		// The value is in another clause.
		return false
	case w.others == 0 && !w.crossedLine:
		w.isLinked = w.isLinked || strings.ContainsAny(gap, ":：=|>`\"'→") || isLinkWord(word)
	}
	endsSentence := crosses && strings.HasSuffix(strings.TrimSpace(lineEnd), ".")
	return !endsSentence && !text.ContainsAny(lineEnd, ". ", ";", "。", "&&")
}

// weigh returns how much of what a word said holds for the value, given the way between them.
func (w *wayToName) weigh(said nameSense, before, gap string, isAssigned bool) nameSense {
	switch {
	case said == saysPublic:
		return said
	case strings.HasSuffix(before, "$") || strings.HasSuffix(before, "</"):
		// That is another value: a variable that is used, or an element that has ended.
		return saysNothing
	case w.others > 0 && (!w.isLinked || isAssigned && !w.isDefault || strings.HasSuffix(before, "/")):
		return saysNothing
	}
	isFirstArgument := w.isQuoted && strings.HasSuffix(strings.TrimRight(before, " \t\r\n\"'"), "(")
	isListed := strings.Contains(gap, ",") && !isFirstArgument && !w.isDefault
	isCode := !w.isQuoted && (strings.Contains(gap, "(") && w.others == 0 || w.crossedLine && !w.isLinked)
	if isListed || isCode || w.nextIsNoun && gap == " " {
		// A word with a digit in it is not enough here.
		return saysKey
	}
	return said
}

// endsInBase64 reports whether text ends in a line of encoded data, in which any short word turns up.
func endsInBase64(text string) bool {
	const shortest = 40
	return len(text) >= shortest && span(text, len(text)-shortest, isBase64) == len(text)
}

// followsUser reports whether a value is the second of a pair, as in login("bob", "…") and "creds: bob / …".
func followsUser(before string) bool {
	rest := strings.TrimRight(before, "\"'` ")
	isArgument := strings.HasSuffix(rest, `",`) || strings.HasSuffix(rest, "',")
	if !isArgument && !strings.HasSuffix(rest, " /") {
		return false
	}
	rest = strings.TrimRight(rest, "\"'` ,/")
	rest = strings.TrimRightFunc(rest, func(r rune) bool { return r == '@' || r < utf8.RuneSelf && isDotted(byte(r)) })
	_, word, gap := lastWord(rest)
	parts := nameParts(word)
	opensPair := strings.ContainsAny(gap, "(:") && !strings.Contains(gap, "\n")
	return opensPair && len(parts) > 0 && loginWords[parts[len(parts)-1]]
}

// saidAfter reads "… is my key", "… as the password", a comment that names the value, and a pipe to a login.
func saidAfter(after string) nameSense {
	after = strings.TrimLeft(after, "\"'`*;, ")
	if strings.HasPrefix(after, "|") && text.ContainsAny(after, "sudo -S", "--password-stdin", "--with-token") {
		return saysPassword
	}
	words := strings.Fields(strings.ToLower(after))
	if len(words) == 0 || !slices.Contains([]string{"is", "as", "#", "//"}, words[0]) {
		return saysNothing
	}
	// The phrase ends with its noun: "is the key id" names no key.
	end := slices.IndexFunc(words, func(word string) bool { return prepositions[word] || word == "to" })
	if end >= 0 {
		words = words[:end]
	}
	phrase := strings.Join(words, " ")
	if end := strings.IndexAny(phrase, ".,;("); end >= 0 {
		phrase = phrase[:end]
	}
	before, noun, _ := lastWord(phrase)
	// A comment such as "removes the token" tells what the line does.
	isSentence := !isAlnum(words[0][0]) && slices.Index(words, "the") > 1
	if isSentence || strings.Count(phrase, " ") > 4 {
		return saysNothing
	}
	said, _ := wordSays(before, noun, false)
	return said
}

// fileSays returns what a file's name says of a value that is alone on its line.
func fileSays(name string) nameSense {
	if slices.Contains([]string{".txt", ".dat", ".md"}, path.Ext(name)) {
		name = strings.TrimSuffix(name, path.Ext(name))
	}
	before, word, _ := lastWord(name)
	said, _ := wordSays(before, word, true)
	return said
}

func isLinkWord(word string) bool {
	return slices.Contains([]string{"is", "was", "be", "to", "use", "ist", "lautet", "es", "est"}, word) ||
		strings.HasSuffix(word, "是") || strings.HasSuffix(word, "为")
}

// lastWord splits text into its last word or identifier, what comes before it, and the signs after it.
func lastWord(text string) (before, word, gap string) {
	end := len(strings.TrimRightFunc(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }))
	before = strings.TrimRightFunc(text[:end], func(r rune) bool {
		return unicode.IsLetter(r) || unicode.IsDigit(r) || r == '_' || r == '-'
	})
	return before, text[len(before):end], text[end:]
}

// wordSays reads an identifier from its end, so that API_KEY_PROD names a key and API_KEY_ID does not.
// A word is plain if all its parts are among [plainWords].
func wordSays(before, word string, isLabel bool) (said nameSense, isPlain bool) {
	// Any short word turns up in a random one.
	if len(word) >= shortestKey && choppiness(word) >= 0.25 {
		return saysNothing, false
	}
	parts := nameParts(word)
	name := strings.Join(parts, " ")
	if slices.ContainsFunc(publicEndings, func(ending string) bool { return strings.HasSuffix(name, ending) }) {
		return saysPublic, false
	}
	isPlain = true
	for i, part := range slices.Backward(parts) {
		switch said := partSays(part, isLabel || len(parts) > 1); {
		case said == saysKey:
			kind := parts[:i]
			if _, previous, gap := lastWord(before); i == 0 && strings.TrimSpace(gap) == "" {
				kind = nameParts(previous)
			}
			if slices.ContainsFunc(kind, func(part string) bool { return publicKinds[part] }) {
				return saysPublic, false
			}
			return said, false
		case said == saysPassword && (!isPlain || isDigit(word[0])):
			// Such as password_field or 1Password: only a random value will do.
			return saysKey, false
		case said != saysNothing:
			return said, false
		}
		isPlain = isPlain && plainWords[part]
	}
	return saysNothing, isPlain
}

func partSays(part string, inName bool) nameSense {
	switch {
	case publicWords[part]:
		return saysPublic
	case passwordWords[part], inName && shortPasswordWords[part], strings.HasSuffix(part, "password"):
		return saysPassword
	case keyWords[part], strings.HasSuffix(part, "token"), strings.HasSuffix(part, "secret"):
		return saysKey
	case part[0] < utf8.RuneSelf, strings.Contains(part, "密码学"): // Cryptography.
		return saysNothing
	// These languages put no blanks between words.
	case text.ContainsAny(part, "密码", "密碼", "口令", "パスワード", "비밀번호"):
		return saysPassword
	case text.ContainsAny(part, "密钥", "秘钥", "金鑰", "令牌", "凭证", "授权码", "トークン", "キー", "토큰"):
		return saysKey
	}
	return saysNothing
}

// nameParts gives the runs of letters in an identifier, in lower case, parted also where its case or script changes.
func nameParts(word string) []string {
	var spaced strings.Builder
	previous := ' '
	for _, r := range word {
		if unicode.IsUpper(r) && unicode.IsLower(previous) ||
			(r > unicode.MaxLatin1) != (previous > unicode.MaxLatin1) {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(unicode.ToLower(r))
		previous = r
	}
	return strings.FieldsFunc(spaced.String(), func(r rune) bool { return !unicode.IsLetter(r) })
}
