// Command scorecard runs one custom scorecard test against the installed operator.
//
//	scorecard TEST [PATIENCE]
//
// PATIENCE, such as 30s, is how long the operator may take for any one step.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"time"

	"github.com/go-logr/logr"
	scorecardv1alpha3 "github.com/operator-framework/api/pkg/apis/scorecard/v1alpha3"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/log"
)

var tests = map[string]func(context.Context, *trial) error{
	"lifecycle":   lifecycle,
	"isolation":   isolation,
	"drift":       drift,
	"orphaning":   orphaning,
	"baseline":    baseline,
	"policy":      policy,
	"team":        team,
	"permissions": permissions,
}

func main() {
	// Scorecard reads the pod's whole log as one JSON document.
	log.SetLogger(logr.Discard())
	klog.SetLogger(logr.Discard())

	result := scorecardv1alpha3.TestResult{State: scorecardv1alpha3.PassState}
	if err := run(context.Background(), os.Args[1:], &result); err != nil {
		result.State, result.Errors = scorecardv1alpha3.FailState, []string{err.Error()}
	}
	if err := json.NewEncoder(os.Stdout).Encode(scorecardv1alpha3.TestStatus{Results: []scorecardv1alpha3.TestResult{result}}); err != nil {
		os.Exit(1)
	}
}

func run(ctx context.Context, args []string, result *scorecardv1alpha3.TestResult) error {
	if len(args) == 0 || tests[args[0]] == nil {
		return fmt.Errorf("name one of the tests %v", slices.Sorted(maps.Keys(tests)))
	}
	result.Name = args[0]
	patience, err := time.ParseDuration(append(args, "1m")[1])
	if err != nil {
		return err
	}
	t, err := newTrial(patience)
	if err != nil {
		return err
	}
	err = errors.Join(tests[args[0]](ctx, t), t.cleanUp(ctx))
	result.Log = t.log.String()
	return err
}
