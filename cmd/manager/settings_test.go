package main

import (
	"flag"
	"io"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/zoperator/zoperator/controllers"
	"github.com/zoperator/zoperator/internal/render"
	"github.com/zoperator/zoperator/internal/uninstall"
)

func parse(environment map[string]string, args ...string) (*settings, error) {
	flags := flag.NewFlagSet("manager", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	return parseSettings(flags, args, func(name string) string { return environment[name] })
}

func TestEachFlagIsAlsoReadFromTheEnvironment(t *testing.T) {
	s, err := parse(map[string]string{
		"ZOPERATOR_OWNER_REFERENCES": "true", "ZOPERATOR_UNINSTALL_POLICY": "clean", "ZOPERATOR_USERNAME_PREFIX": "env:",
		"ZOPERATOR_EXTERNAL_SECRET_HOSTS": "a.example.com, b.example.com:8200", "ZOPERATOR_MAX_CONCURRENT_RECONCILES": "3", "POD_NAMESPACE": "operators",
	}, "--username-prefix=flag:")
	require.NoError(t, err)
	require.Equal(t, controllers.Options{
		Options:         render.Options{OwnerReferences: true, UsernamePrefix: "flag:", ExternalSecretHosts: []string{"a.example.com", "b.example.com:8200"}},
		UninstallPolicy: uninstall.Clean, MaxConcurrentReconciles: 3, Namespace: "operators",
	}, s.Options)
}

func TestABadSettingIsNamed(t *testing.T) {
	_, err := parse(map[string]string{"ZOPERATOR_UNINSTALL_POLICY": "Clean"})
	require.ErrorContains(t, err, "ZOPERATOR_UNINSTALL_POLICY: must be orphan or clean")
	for _, bad := range [][]string{
		{"--username-prefix", "system:"}, {"--external-secret-hosts", "https://a"}, {"--external-secret-hosts", "*.a"}, {"--max-concurrent-reconciles", "0"},
	} {
		_, err := parse(nil, bad...)
		require.ErrorContains(t, err, bad[0])
	}
	_, err = parse(nil, "--owner-references", "false")
	require.ErrorContains(t, err, "--flag=value")
}
