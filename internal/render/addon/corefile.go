package addon

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/coredns/caddy/caddyfile"
	"github.com/coredns/corefile-migration/migration"
	"github.com/coredns/corefile-migration/migration/corefile"
)

// CorefileKey is the key of a tenant's config that is migrated between versions.
const CorefileKey = "Corefile"

// migrate always starts from the tenant's own text, so that going up and down again loses nothing.
func migrate(request Request, key, text string) (string, error) {
	if key != CorefileKey || !migrates(request) {
		return text, nil
	}
	from, to := versions(request)
	migrated, err := migrateCorefile(from, to, text)
	if err != nil {
		return "", fmt.Errorf("cannot be migrated from %s to %s, so the running version stays; edit it to suit %[2]s: %[3]w", from, to, err)
	}
	return migrated, nil
}

// versions reads 1.15.0-openshift, and v1.15.0, as CoreDNS 1.15.0.
func versions(request Request) (from, to string) {
	release := func(version string) string { return strings.TrimSuffix(strings.TrimPrefix(version, "v"), "-openshift") }
	return release(request.WrittenFor), release(request.Version)
}

func migrates(request Request) bool {
	from, to := versions(request)
	return from != "" && from != to
}

func migrateCorefile(from, to, text string) (migrated string, err error) {
	defer func() {
		if recover() != nil {
			err = errors.New("it is not a well-formed Corefile")
		}
	}()
	for _, version := range []string{from, to} {
		if _, known := migration.Versions[version]; !known {
			return "", fmt.Errorf("this operator knows no CoreDNS %s", version)
		}
	}
	original := tokens(text)
	if !balanced(original) {
		return "", errors.New("its braces do not match")
	}
	if migration.ValidUpMigration(from, to) == nil {
		migrated, err = migration.Migrate(from, to, text, true)
	} else if migrated, err = migration.MigrateDown(from, to, text); err == nil {
		err = checkSupport(from, to, migrated)
	}
	if err != nil {
		return "", err
	}
	parsed, err := corefile.New(text)
	switch {
	case err != nil:
		return "", err
	case migrated == parsed.ToString():
		return text, nil
	// The library's model of a Corefile drops deeply nested blocks and some quoting.
	case !slices.Equal(original, tokens(parsed.ToString())):
		return "", errors.New("rewriting it would lose a part")
	default:
		return migrated, nil
	}
}

// checkSupport finds what a newer version introduced, which MigrateDown leaves in place.
func checkSupport(from, to, text string) error {
	before, errBefore := unsupportedBy(from, text)
	after, errAfter := unsupportedBy(to, text)
	for _, notice := range after {
		if !slices.ContainsFunc(before, func(known migration.Notice) bool {
			return known.Plugin == notice.Plugin && known.Option == notice.Option
		}) {
			return fmt.Errorf("%s is unknown to CoreDNS %s", strings.TrimSpace(notice.Plugin+" "+notice.Option), to)
		}
	}
	return errors.Join(errBefore, errAfter)
}

// unsupportedBy asks about the way up from an earlier version, as the library says nothing about one alone.
func unsupportedBy(version, text string) ([]migration.Notice, error) {
	for earlier := range migration.Versions {
		if earlier != version && migration.ValidUpMigration(earlier, version) == nil {
			notices, err := migration.Unsupported(earlier, version, text)
			return slices.DeleteFunc(notices, func(notice migration.Notice) bool { return notice.Version != version }), err
		}
	}
	return nil, nil
}

func tokens(text string) []string {
	var list []string
	for dispenser := caddyfile.NewDispenser(CorefileKey, strings.NewReader(text)); dispenser.Next(); {
		list = append(list, dispenser.Val())
	}
	return list
}

func balanced(tokens []string) bool {
	depth := 0
	for _, token := range tokens {
		if depth += map[string]int{"{": 1, "}": -1}[token]; depth < 0 {
			return false
		}
	}
	return depth == 0
}
