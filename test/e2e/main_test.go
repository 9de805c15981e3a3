//go:build e2e

// Package e2e tests the operator as it ships: its images, its bundle and its
// catalog, on a cluster with real pods and real OLM. Run it with make test-e2e.
//
// The tests install and uninstall the operator, so they run one after another.
package e2e

import (
	"context"
	"errors"
	"fmt"
	"os"
	"testing"
	"time"

	"github.com/go-logr/logr"
	operatorsv1 "github.com/operator-framework/api/pkg/operators/v1"
	operatorsv1alpha1 "github.com/operator-framework/api/pkg/operators/v1alpha1"
	operatorsv2 "github.com/operator-framework/api/pkg/operators/v2"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/util/rand"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/zoperator/zoperator/api/v1alpha1"
	product "github.com/zoperator/zoperator/internal/cluster"
	"github.com/zoperator/zoperator/test/harness"
	"github.com/zoperator/zoperator/test/images"
)

var (
	cluster  *harness.Cluster
	registry images.Registry
	shipped  shipment
)

func TestMain(m *testing.M) {
	log.SetLogger(logr.Discard())
	if err := runAll(m); err != nil {
		fmt.Fprintln(os.Stderr, "Could not set up:", err)
		os.Exit(1)
	}
}

func runAll(m *testing.M) error {
	scratch, err := os.MkdirTemp("", "zoperator-e2e-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	if err := setUp(context.Background(), scratch); err != nil {
		return err
	}
	m.Run() // The test binary exits with its result.
	return nil
}

func setUp(ctx context.Context, scratch string) error {
	started := time.Now()
	if err := connect(ctx, scratch); err != nil {
		return err
	}
	if err := shipped.pushTools(ctx); err != nil {
		return err
	}
	if err := installOLM(ctx); err != nil {
		return err
	}
	if err := shipped.pushOperator(ctx, scratch); err != nil {
		return err
	}
	fmt.Printf("Images and OLM were ready after %s\n", time.Since(started).Round(time.Second))
	return nil
}

func connect(ctx context.Context, scratch string) error {
	kubeconfig, host := os.Getenv("KUBECONFIG"), os.Getenv("E2E_REGISTRY")
	if kubeconfig == "" || host == "" {
		return errors.New("set both KUBECONFIG and E2E_REGISTRY, or neither and run make test-e2e")
	}
	// A path for each run keeps a node from using an image that an earlier one left.
	registry = images.Registry{Prefix: host + "/e2e-" + rand.String(6), Storage: scratch}
	config, err := clientcmd.BuildConfigFromFlags("", kubeconfig)
	if err != nil {
		return err
	}
	config.QPS, config.WarningHandler = -1, rest.NoWarnings{}
	if err := errors.Join(operatorsv1.AddToScheme(product.Scheme), operatorsv1alpha1.AddToScheme(product.Scheme), operatorsv2.AddToScheme(product.Scheme)); err != nil {
		return err
	}
	cluster = &harness.Cluster{Dir: scratch, Config: config, Kubeconfig: kubeconfig}
	if cluster.Client, err = client.NewWithWatch(config, client.Options{Scheme: product.Scheme}); err != nil {
		return err
	}
	var tenants v1alpha1.UserConfigList
	if err := cluster.Client.List(ctx, &tenants); err != nil && !meta.IsNoMatchError(err) {
		return err
	}
	if len(tenants.Items) > 0 {
		return errors.New("this cluster has tenants, which these tests would delete")
	}
	return nil
}
