package toolbox

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
)

// SealedSecretsModule is the Go module of the Sealed Secrets controller.
const SealedSecretsModule = "github.com/bitnami/sealed-secrets"

// sealedSecretsWithKubeconfig copies the controller's source and changes the
// one call that finds the cluster. As released it reads only a pod's token
// file, which no one but root can put in place.
func sealedSecretsWithKubeconfig(ctx context.Context, scratch string) error {
	source, err := Source(ctx, "sealed-secrets", SealedSecretsModule)
	if err != nil {
		return err
	}
	if err := errors.Join(os.CopyFS(scratch, os.DirFS(source)), takePins(ctx, scratch)); err != nil {
		return err
	}
	path := filepath.Join(scratch, "pkg", "controller", "main.go")
	original, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	patched := strings.NewReplacer(
		`"k8s.io/client-go/rest"`, `"k8s.io/client-go/tools/clientcmd"`,
		`rest.InClusterConfig()`, `clientcmd.BuildConfigFromFlags("", os.Getenv("KUBECONFIG"))`,
	).Replace(string(original))
	if !strings.Contains(patched, "BuildConfigFromFlags") {
		return errors.New("the Sealed Secrets controller no longer calls rest.InClusterConfig in pkg/controller/main.go")
	}
	return os.WriteFile(path, []byte(patched), 0o644)
}

// takePins gives the copy the versions of its libraries that hack/tools/sealed-secrets pins.
func takePins(ctx context.Context, scratch string) error {
	for _, name := range []string{"go.mod", "go.sum"} {
		content, err := os.ReadFile(filepath.Join(moduleFolder("sealed-secrets"), name))
		if err := errors.Join(err, os.WriteFile(filepath.Join(scratch, name), content, 0o644)); err != nil {
			return err
		}
	}
	_, err := run(ctx, scratch, "go", "mod", "edit", "-module="+SealedSecretsModule, "-droprequire="+SealedSecretsModule)
	return err
}
