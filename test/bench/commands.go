package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"sigs.k8s.io/yaml"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/test/harness"
)

const (
	fewViewed, manyViewed = 100, 1000
	slowestCommand        = 10 * time.Second
	// shop is the team that commands are aimed at. It has a namespace for every twenty tenants.
	shop = "shop"
)

// commands run in this order, in a folder that has the team in team.yaml, and it and all tenants in all.yaml.
var commands = []struct {
	line string
	// shows is in the output once for each tenant if the command is wide, and otherwise at least once.
	shows string
	wide  bool
}{
	{"version", "anager", false},
	{"status", "\ntenant-", true},
	{"access", "\ntenant-", true},
	{"usage", "\ntenant-", true},
	{"plan --live -f all.yaml", "0 to create, 0 to update", false},
	{"check-downgrade", "", false},
	{"uninstall --policy orphan --dry-run", "tenant-", true},
	{"plan --live -f team.yaml", "1 unchanged", false},
	{"status shop", "shop--e1", false},
	{"explain shop", "shop--e1", false},
	{"verify shop", "shop--e1", false},
	{"kubeconfig shop --service-account ci", "token:", false},
	{"import namespaces other outside --contact lead@example.com", "kind: UserConfig", false},
	{"wake shop--e1", "awake", false},
	{"quarantine shop --reason bench", "is in quarantine", false},
	{"quarantine shop --lift", "is lifted", false},
}

func shopOf(namespaces int) *v1alpha1.UserConfig {
	config := tenant(1)
	config.Name, config.Spec.Identity.Username, config.Spec.Policy = shop, shop, &v1alpha1.Policy{Registries: []string{"registry.example.com"}}
	config.Spec.Members = []v1alpha1.Member{{Kind: "Group", Name: "shop", Role: v1alpha1.RoleDeveloper}}
	config.Spec.ServiceAccounts = []v1alpha1.ServiceAccount{{Name: "ci"}}
	for i := 1; i < namespaces; i++ {
		config.Spec.Namespaces = append(config.Spec.Namespaces, v1alpha1.NamespaceEntry{Name: fmt.Sprint("e", i)})
	}
	config.Spec.Namespaces[0].Sleep = &v1alpha1.Sleep{TimeZone: "UTC", Awake: []v1alpha1.Window{{From: "04:00", To: "04:01"}}}
	return config
}

// runCommands times each command that asks a cluster, on a small one and on one ten times as large.
func runCommands(ctx context.Context, runs int) (missed error) {
	times := make([][]float64, len(commands))
	for _, size := range []int{fewViewed, manyViewed} {
		err := withCluster(ctx, func(cluster *harness.Cluster) error {
			f := &fleet{Cluster: cluster, size: size}
			if err := f.openShop(ctx); err != nil {
				return err
			}
			samples := make([][]float64, len(commands))
			for range runs {
				for i, command := range commands {
					out, took, err := f.zoperator(ctx, command.line)
					// 0.2.0 knows no sleep, so going back is not safe.
					if command.line == "check-downgrade" && strings.Contains(out, "sleep") {
						err = nil
					}
					if shown := strings.Count(out, command.shows); err != nil || shown == 0 || command.wide && shown < size {
						return errors.Join(err, fmt.Errorf("zoperator %s shows %q %d times: %.500s", command.line, command.shows, shown, out))
					}
					samples[i] = append(samples[i], took.Seconds())
				}
			}
			for i := range commands {
				times[i] = append(times[i], quantile(samples[i], 0.5))
			}
			return nil
		}, "serviceaccount-controller")
		if err != nil {
			return err
		}
	}
	fmt.Printf("\nThe CLI among %d tenants with a team of %d namespaces, and ten times both\n", fewViewed, fewViewed/20)
	for i, command := range commands {
		row(fmt.Sprintf("%.42s", command.line), "%5.2f s %5.2f s", times[i][0], times[i][1])
		if times[i][1] > slowestCommand.Seconds() {
			missed = errors.Join(missed, fmt.Errorf("zoperator %s takes over %s", command.line, slowestCommand))
		}
	}
	return missed
}

func (f *fleet) openShop(ctx context.Context) error {
	team := shopOf(f.size / 20)
	manifestOf := func(config *v1alpha1.UserConfig) []byte {
		config.SetGroupVersionKind(v1alpha1.GroupVersion.WithKind("UserConfig"))
		text, _ := yaml.Marshal(config) // The API's types encode.
		return append(text, "---\n"...)
	}
	all := manifestOf(team)
	err := os.WriteFile(filepath.Join(f.Dir, "team.yaml"), all, 0o600)
	for i := range f.size {
		all = append(all, manifestOf(tenant(i))...)
	}
	if err := errors.Join(err, os.WriteFile(filepath.Join(f.Dir, "all.yaml"), all, 0o600), f.makeOutside(ctx)); err != nil {
		return err
	}
	if _, err := f.onboard(ctx, tenant); err != nil {
		return err
	}
	return f.add(ctx, team)
}

// zoperator runs the real CLI as a cluster admin.
func (f *fleet) zoperator(ctx context.Context, line string) (string, time.Duration, error) {
	program, err := harness.Program(ctx, "zoperator")
	if err != nil {
		return "", 0, err
	}
	cmd := exec.CommandContext(ctx, program, append(strings.Fields(line), "--kubeconfig", f.Kubeconfig)...)
	cmd.Dir = f.Dir
	start := time.Now()
	out, err := cmd.CombinedOutput()
	if err != nil {
		err = fmt.Errorf("zoperator %s: %w: %.2000s", line, err, out)
	}
	return string(out), time.Since(start), err
}
