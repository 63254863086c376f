package secrets

import (
	"path"
	"slices"
	"strings"
)

// passwordFlags lists, for each program, the short flags that take a password. Long flags say so themselves.
var passwordFlags = map[string][]string{
	"sshpass": {"-p"}, "login": {"-p"}, "mongo": {"-p"}, "mongosh": {"-p"}, "mongodump": {"-p"}, "mongorestore": {"-p"},
	"redis-cli": {"-a"}, "sqlcmd": {"-P"}, "zip": {"-P"}, "unzip": {"-P"}, "ipmitool": {"-P"}, "cqlsh": {"-p"},
	"mosquitto_pub": {"-P"}, "mosquitto_sub": {"-P"},
	"ldapsearch": {"-w"}, "ldapadd": {"-w"}, "ldapmodify": {"-w"},
}

// joinedFlag lists the programs whose password is joined to -p. After a blank comes a database or an archive.
var joinedFlag = []string{
	"mysql", "mysqldump", "mysqladmin", "mysqlimport", "mariadb",
	"mariadb-dump", "sshpass", "7z", "7za", "rar", "unrar",
}

// userFlags take "user:password".
var userFlags = map[string][]string{
	"curl": {"-u", "-U", "--user", "--proxy-user"}, "http": {"-a", "--auth"}, "https": {"-a", "--auth"},
	"lftp": {"-u"}, "smbclient": {"-U"},
}

// byPosition finds the passwords that a command line, .netrc or .pgpass gives away by their place alone.
// These need not look like anything. The field text[start:end] is the one before the password.
func (s *valueSearch) byPosition(start, end int) Finding {
	field := s.text[start:end]
	switch {
	case field[0] == '-' && len(field) >= 2 && start > s.lineStart && !isAlnum(s.text[start-1]):
		return s.afterFlag(start, end)
	case field == "password" && end < s.lineEnd && isBlank(s.text[end]):
		words := strings.Fields(s.text[max(0, start-reach):start])
		isEntry := slices.ContainsFunc(words, func(word string) bool { return strings.HasSuffix(word, "machine") })
		isDefault := strings.HasPrefix(strings.TrimLeft(s.text[s.lineStart:start], `"`), "default login ")
		// A viewer may put a number before each line.
		words = slices.DeleteFunc(words, func(word string) bool { return strings.HasSuffix(word, "|") })
		if n := len(words); (isEntry && n >= 4 || isDefault && n >= 3) && words[n-2] == "login" {
			return s.password(span(s.text, end, isBlank))
		}
	case end < s.lineEnd && s.text[end] == ':' && end+1 < s.lineEnd && (isDigit(s.text[end+1]) || s.text[end+1] == '*'):
		return s.pgpass(start)
	}
	return Finding{}
}

// pgpass reads "host:port:database:user:password".
func (s *valueSearch) pgpass(start int) Finding {
	record := s.text[start:span(s.text[:min(s.lineEnd, start+2*reach)], start, isUnquoted)]
	if strings.Count(record, ":") != 4 {
		return Finding{}
	}
	fields := strings.Split(record, ":")
	// A port has more digits than a part of a time has.
	isPort := fields[1] == "*" || len(fields[1]) >= 4 && span(fields[1], 0, isDigit) == len(fields[1])
	isHost := span(fields[0], 0, isDigit) < len(fields[0])
	if !isHost || !isPort || slices.Contains(fields, "") || isDigit(fields[2][0]) || isDigit(fields[3][0]) {
		return Finding{}
	}
	return s.password(start + len(record) - len(fields[4]))
}

func (s *valueSearch) afterFlag(start, end int) Finding {
	flag := s.text[start:end]
	if !strings.ContainsRune("puUPaw", rune(flag[1])) && !strings.HasSuffix(flag, "user") && flag != "--auth" &&
		!strings.HasSuffix(flag, "u") {
		return Finding{}
	}
	// Signs and quotes part a flag from its value, in a shell and in a list of arguments.
	value := span(s.text[:s.lineEnd], end, func(c byte) bool {
		return isBlank(c) || isQuote(c) || c == ',' || c == '='
	})
	switch program := s.program(start); {
	case slices.Contains(passwordFlags[program], flag):
		return s.password(value)
	case slices.Contains(joinedFlag, program) && strings.HasPrefix(flag, "-p"):
		return s.password(span(s.text, start+2, isQuote))
	case slices.Contains(userFlags[program], flag), program == "curl" && flag[1] != '-' && strings.HasSuffix(flag, "u"):
		pair := s.text[value:spanAtMost(s.text, value, isUnquoted)]
		if at := strings.IndexAny(pair, ":,%"); at >= 0 {
			if looksGenerated(pair[:at]) && len(pair)-at <= 2 {
				// The key is the user, and there is no password.
				return Finding{Kind: NamedValue, Start: value, End: value + at}
			}
			if pair[:at] != pair[at+1:] {
				return s.password(value + at + 1)
			}
		}
	}
	return Finding{}
}

// program returns the known program whose arguments include the flag at start, or "".
func (s *valueSearch) program(start int) string {
	command := s.text[max(s.lineStart, start-2*reach):start]
	command = command[strings.LastIndexAny(command, "|;&")+1:]
	words := strings.FieldsFunc(command, func(r rune) bool {
		return r > '~' || !isDotted(byte(r)) && r != '/' && r != ':'
	})
	for _, word := range slices.Backward(words) {
		name := strings.TrimSuffix(path.Base(word), ".exe")
		switch {
		case name == "ssh" || name == "scp":
			// Their -p is no password, though sshpass comes before them.
			return ""
		case passwordFlags[name] != nil || userFlags[name] != nil || slices.Contains(joinedFlag, name):
			return name
		}
	}
	return ""
}

// password takes whatever starts at start for a password, unless it stands for one.
func (s *valueSearch) password(start int) Finding {
	value := s.text[start:spanAtMost(s.text, start, isUnquoted)]
	if start == 0 || !isQuote(s.text[start-1]) {
		value = strings.TrimRight(value, ",;.)]}")
	}
	if len(value) < 5 || value[0] == '-' || plainWords[value] {
		return Finding{}
	}
	if isStandIn(value) || isPath(value) || isVariableName(value) {
		return Finding{}
	}
	return Finding{Kind: NamedValue, Start: start, End: start + len(value)}
}
