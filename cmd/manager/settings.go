package main

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"os"
	"strings"

	"sigs.k8s.io/controller-runtime/pkg/log/zap"

	"github.com/zoperator/zoperator/controllers"
	"github.com/zoperator/zoperator/internal/render"
	"github.com/zoperator/zoperator/internal/tenancy"
	"github.com/zoperator/zoperator/internal/uninstall"
)

type settings struct {
	controllers.Options
	logging        zap.Options
	leaderElect    bool
	metricsSecure  bool
	metricsAddress string
	metricsCertDir string
	probeAddress   string
	pprofAddress   string
	helmRelease    string
}

// parseSettings reads each flag from ZOPERATOR_<FLAG_NAME> first, since an OLM
// Subscription can set only the environment. The command line wins.
func parseSettings(flags *flag.FlagSet, args []string, getenv func(string) string) (*settings, error) {
	s := &settings{Options: controllers.Options{UninstallPolicy: uninstall.Orphan, Namespace: ownNamespace(getenv)}}
	var hosts string
	flags.BoolVar(&s.leaderElect, "leader-elect", false, "Let only one replica work at a time.")
	flags.StringVar(&s.metricsAddress, "metrics-bind-address", "0", "Where to serve metrics, such as :8443; 0 serves none.")
	flags.BoolVar(&s.metricsSecure, "metrics-secure", true, "Serve metrics over HTTPS, to authorized callers only.")
	flags.StringVar(&s.metricsCertDir, "metrics-cert-path", "", "A folder with tls.crt and tls.key for metrics, in place of a self-signed certificate.")
	flags.StringVar(&s.probeAddress, "health-probe-bind-address", ":8081", "Where to serve /healthz and /readyz.")
	flags.StringVar(&s.pprofAddress, "pprof-bind-address", "0", "Where to serve Go profiles, without authentication; 0 serves none.")
	flags.BoolVar(&s.OwnerReferences, "owner-references", false, "Set owner references for tenants that leave spec.ownerReferences unset.")
	flags.Var(&s.UninstallPolicy, "uninstall-policy", "What becomes of tenants when the operator or its CRD is removed: orphan or clean.")
	flags.StringVar(&s.UsernamePrefix, "username-prefix", "", "Put before each identity.username, as the API server does for your identity provider.")
	flags.StringVar(&hosts, "external-secret-hosts", "", "The only hosts, each with or without a port, that external secrets may name; comma-separated. These may use http.")
	flags.IntVar(&s.MaxConcurrentReconciles, "max-concurrent-reconciles", 32, "How many tenants, or namespaces of teams, to work on at once.")
	flags.StringVar(&s.helmRelease, "helm-uninstall", "", "For the chart's hook: if Helm is uninstalling this release, carry out --uninstall-policy. Then exit.")
	s.logging.BindFlags(flags)

	var problems error
	flags.VisitAll(func(f *flag.Flag) {
		variable := "ZOPERATOR_" + strings.ToUpper(strings.ReplaceAll(f.Name, "-", "_"))
		if value := getenv(variable); value != "" {
			if err := flags.Set(f.Name, value); err != nil {
				problems = errors.Join(problems, fmt.Errorf("invalid value %q for %s: %w", value, variable, err))
			}
		}
	})
	if err := errors.Join(problems, flags.Parse(args)); err != nil {
		return nil, err
	}
	if flags.NArg() > 0 {
		return nil, fmt.Errorf("unexpected argument %q; write boolean flags as --flag=value", flags.Arg(0))
	}
	if s.MaxConcurrentReconciles < 1 {
		return nil, errors.New("--max-concurrent-reconciles must be at least 1")
	}
	s.ExternalSecretHosts = render.SplitHosts(hosts)
	return s, s.Validate()
}

func ownNamespace(getenv func(string) string) string {
	mounted, _ := os.ReadFile("/var/run/secrets/kubernetes.io/serviceaccount/namespace") // Absent outside a pod.
	return cmp.Or(getenv("POD_NAMESPACE"), strings.TrimSpace(string(mounted)), tenancy.DefaultOperatorNamespace)
}
