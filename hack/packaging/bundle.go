package packaging

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	scorecardv1alpha3 "github.com/operator-framework/api/pkg/apis/scorecard/v1alpha3"
	operatorsv1alpha1 "github.com/operator-framework/api/pkg/operators/v1alpha1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/zoperator/zoperator/controllers/olm"
	"github.com/zoperator/zoperator/hack/toolbox"
)

// csvFile is a ClusterServiceVersion without the status, which would be written out empty.
type csvFile struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`
	Spec              operatorsv1alpha1.ClusterServiceVersionSpec `json:"spec"`
}

// WriteBundle writes bundle/ and bundle.Dockerfile for the latest release into dir, and validates them.
func WriteBundle(ctx context.Context, dir string, releases Releases, registry string) error {
	release := releases.Latest()
	if err := generate(ctx, dir, release); err != nil {
		return err
	}
	manifests := filepath.Join(dir, "bundle", "manifests")
	file := filepath.Join(manifests, olm.Package+".clusterserviceversion.yaml")
	var csv csvFile
	if err := readYAML(file, &csv); err != nil {
		return err
	}
	// The SDK puts the present time there.
	csv.Annotations["createdAt"] = release.Date + "T00:00:00Z"
	setImage(&csv, release.Image(registry, ""))
	// The community catalogs take the upgrade graph from here. Ours has it in the channels.
	entries := releases.entries(release.Channel)
	csv.Spec.Replaces, csv.Spec.Skips = entries[len(entries)-1].Replaces, entries[len(entries)-1].Skips
	anchor := addHook(&csv, releases)
	if err := describeCRDs(&csv); err != nil {
		return err
	}
	if err := errors.Join(
		writeYAML(file, csv),
		addOpenShiftVersions(dir),
		writeYAML(filepath.Join(manifests, anchor.Name+"_rbac.authorization.k8s.io_v1_clusterrole.yaml"), anchor),
		setScorecardImage(filepath.Join(dir, "bundle", "tests", "scorecard", "config.yaml"), release.Image(registry, "-scorecard")),
	); err != nil {
		return err
	}
	return validate(ctx, dir)
}

func generate(ctx context.Context, dir string, release Release) error {
	input, err := os.MkdirTemp("", "zoperator-manifests-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(input)
	if _, err := toolbox.Run(ctx, toolbox.Root(), "kustomize", "build", "config/manifests", "--output", filepath.Join(input, "all.yaml")); err != nil {
		return err
	}
	if err := os.RemoveAll(filepath.Join(dir, "bundle")); err != nil {
		return err
	}
	// In one step, the SDK would look for the scorecard's config in the input, and leave it out of the image.
	command := []string{"generate", "bundle", "--quiet", "--package", olm.Package, "--output-dir", "bundle"}
	if _, err := toolbox.Run(ctx, dir, "operator-sdk", append(command, "--manifests", "--input-dir", input, "--version", release.Version.String())...); err != nil {
		return err
	}
	// A community catalog takes its default channel from the highest bundle, which may be only a candidate.
	_, err = toolbox.Run(ctx, dir, "operator-sdk", append(command, "--metadata", "--channels", strings.Join(release.channels(), ","), "--default-channel", Channels[0])...)
	return err
}

// openShiftVersions means this one and later. It is the first with the Kubernetes of the CSV's minKubeVersion.
const openShiftVersions = "v4.18"

func addOpenShiftVersions(dir string) error {
	const key = "com.redhat.openshift.versions"
	return errors.Join(
		appendTo(filepath.Join(dir, "bundle", "metadata", "annotations.yaml"), fmt.Sprintf("\n  %s: %s\n", key, openShiftVersions)),
		appendTo(filepath.Join(dir, "bundle.Dockerfile"), fmt.Sprintf("\nLABEL %s=%s\n", key, openShiftVersions)),
	)
}

func appendTo(file, text string) error {
	return rewrite(file, func(content []byte) []byte { return append(content, text...) })
}

func setImage(csv *csvFile, image string) {
	csv.Annotations["containerImage"] = image
	csv.Spec.InstallStrategy.StrategySpec.DeploymentSpecs[0].Spec.Template.Spec.Containers[0].Image = image
	csv.Spec.RelatedImages = []operatorsv1alpha1.RelatedImage{{Name: "manager", Image: image}}
}

// addHook gives the CSV the uninstall hook's rights, and returns the role that keeps all its rights during an uninstall.
func addHook(csv *csvFile, releases Releases) *rbacv1.ClusterRole {
	var names []string
	for _, release := range releases {
		names = append(names, release.CSVName())
	}
	install := &csv.Spec.InstallStrategy.StrategySpec
	cluster, namespace := &install.ClusterPermissions[0], &install.Permissions[0]
	cluster.Rules = append(cluster.Rules, olm.ClusterRules()...)
	namespace.Rules = append(namespace.Rules, olm.NamespaceRules(names)...)
	return &rbacv1.ClusterRole{
		TypeMeta:   metav1.TypeMeta{APIVersion: rbacv1.SchemeGroupVersion.String(), Kind: "ClusterRole"},
		ObjectMeta: metav1.ObjectMeta{Name: olm.AnchorName, Labels: map[string]string{"app.kubernetes.io/name": olm.Package}},
		Rules:      slices.Concat(cluster.Rules, namespace.Rules),
	}
}

func setScorecardImage(file, image string) error {
	var config scorecardv1alpha3.Configuration
	if err := readYAML(file, &config); err != nil {
		return err
	}
	for _, stage := range config.Stages {
		for i, test := range stage.Tests {
			if test.Image == olm.Package+"-scorecard" {
				stage.Tests[i].Image = image
			}
		}
	}
	return writeYAML(file, config)
}

// validate also fails on a warning, which the SDK lets pass.
func validate(ctx context.Context, dir string) error {
	printed, err := toolbox.Run(ctx, dir, "operator-sdk", "bundle", "validate", "./bundle", "--select-optional=suite=operatorframework", "--output=json-alpha1")
	if err != nil {
		return err
	}
	var report struct {
		Passed  bool
		Outputs []struct{ Type, Message string }
	}
	if err := json.Unmarshal([]byte(printed), &report); err != nil {
		return fmt.Errorf("reading the result of bundle validate: %w\n%s", err, printed)
	}
	if !report.Passed || len(report.Outputs) > 0 {
		return fmt.Errorf("the bundle is not flawless:\n%s", printed)
	}
	return nil
}
