package version

import (
	"runtime/debug"
	"testing"

	"github.com/stretchr/testify/require"
	coordinationv1 "k8s.io/api/coordination/v1"
)

func TestTheRevisionComesFromTheCheckoutOrTheModule(t *testing.T) {
	commit := debug.BuildSetting{Key: "vcs.revision", Value: "0123456789abcdef0123456789abcdef01234567"}
	for want, info := range map[string]debug.BuildInfo{
		"0123456789ab":       {Settings: []debug.BuildSetting{commit, {Key: "vcs.modified", Value: "false"}}},
		"0123456789ab-dirty": {Settings: []debug.BuildSetting{commit, {Key: "vcs.modified", Value: "true"}}},
		"abcdefabcdef":       {Main: debug.Module{Version: "v0.2.1-0.20270101000000-abcdefabcdef"}},
		"v0.2.0":             {Main: debug.Module{Version: "v0.2.0"}},
		"":                   {Main: debug.Module{Version: "(devel)"}},
	} {
		require.Equal(t, want, revisionOf(&info))
	}
}

func TestALeaseSpeaksOnlyForTheManagerThatLabelledIt(t *testing.T) {
	var lease coordinationv1.Lease
	lease.Labels = Build{Version: "0.2.0", Revision: "abc", GoVersion: "go1.26.8 X:boringcrypto"}.LeaseLabels("pod_a")
	for holder, want := range map[string]bool{"pod_a_1234": true, "pod_b_1234": false, "": false} {
		lease.Spec.HolderIdentity = &holder
		build, said := OfHolder(&lease)
		require.Equal(t, want, said, holder)
		require.Equal(t, Build{Version: "0.2.0", Revision: "abc", GoVersion: "unknown"}, build)
	}
}
