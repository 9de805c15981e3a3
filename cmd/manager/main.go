// Command manager runs the zoperator controllers.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"net/http"
	"os"
	"runtime"
	"runtime/debug"
	"time"

	"go.uber.org/zap/zapcore"
	// Lets a kubeconfig use OIDC when the manager runs outside the cluster.
	_ "k8s.io/client-go/plugin/pkg/client/auth"
	"k8s.io/klog/v2"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/healthz"
	"sigs.k8s.io/controller-runtime/pkg/log/zap"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"

	"github.com/zoperator/zoperator/controllers"
	"github.com/zoperator/zoperator/controllers/olm"
	"github.com/zoperator/zoperator/internal/cluster"
	"github.com/zoperator/zoperator/internal/version"
)

// gcPercent trades a little CPU for a fifth less memory: a large heap is mostly caches that hold no pointers.
const gcPercent = 40

func main() {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(gcPercent)
	}
	ctx := ctrl.SetupSignalHandler()
	subscribed, err := olm.MissingSettings(ctx, ownNamespace(os.Getenv))
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	settings, err := parseSettings(flag.CommandLine, os.Args[1:], subscribed.Getenv)
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(2)
	}
	if settings.pprofAddress == "" {
		runtime.MemProfileRate = 0 // Its samples take 2 MiB.
	}
	logger := zap.New(zap.UseFlagOptions(&settings.logging))
	// At any higher level, the logger keeps only a sample of the lines once there are 100 in a second.
	settings.AuditLog = zap.New(zap.UseFlagOptions(&settings.logging), zap.Level(zapcore.DebugLevel-1))
	ctrl.SetLogger(logger)
	klog.SetLogger(logger)
	if err := run(ctx, settings, subscribed); err != nil {
		logger.Error(err, "The manager has stopped")
		os.Exit(1)
	}
}

func run(ctx context.Context, settings *settings, subscribed olm.Settings) error {
	config, err := ctrl.GetConfig()
	if err != nil {
		return err
	}
	config.UserAgent = "zoperator"
	live, err := cluster.Connect(config)
	if err != nil {
		return err
	}
	if settings.helmRelease != "" {
		return runHelmHook(ctx, live, settings)
	}
	hostname, err := os.Hostname()
	if err != nil {
		return err
	}
	build := version.Running()
	ctrl.Log.Info("Starting zoperator", "version", build.Version, "revision", build.Revision)
	metrics := metricsserver.Options{BindAddress: settings.metricsAddress, SecureServing: settings.metricsSecure, CertDir: settings.metricsCertDir}
	if settings.metricsSecure {
		metrics.FilterProvider = onlyAuthorized(live.API)
	}
	mgr, err := ctrl.NewManager(config, ctrl.Options{
		Scheme:                        cluster.Scheme,
		Cache:                         live.CacheOptions(),
		Metrics:                       metrics,
		HealthProbeBindAddress:        settings.probeAddress,
		PprofBindAddress:              settings.pprofAddress,
		LeaderElection:                settings.leaderElect,
		LeaderElectionID:              version.LeaseName,
		LeaderElectionLabels:          build.LeaseLabels(hostname),
		LeaderElectionNamespace:       settings.Namespace,
		LeaderElectionReleaseOnCancel: true,
	})
	if err != nil {
		return errors.Join(fmt.Errorf("%w (are the CRDs installed? try make install)", err), olm.FinishUninstall(ctx, config, live, settings.Options, subscribed))
	}
	err = errors.Join(
		controllers.Setup(ctx, mgr, live, settings.Options),
		olm.Setup(mgr, live, settings.Options, subscribed),
		mgr.AddHealthzCheck("ping", healthz.Ping),
		mgr.AddReadyzCheck("caches", func(request *http.Request) error {
			ctx, cancel := context.WithTimeout(request.Context(), 500*time.Millisecond)
			defer cancel()
			if !mgr.GetCache().WaitForCacheSync(ctx) {
				return errors.New("the caches are still filling")
			}
			return nil
		}),
	)
	if err != nil {
		return err
	}
	return mgr.Start(ctx)
}
