package cli

import (
	"bytes"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/zoperator/zoperator/test/harness"
)

func TestCtrlCEndsACommandThatIsReadingAndNothingIsPrinted(t *testing.T) {
	program, err := harness.Program(t.Context(), "zoperator")
	require.NoError(t, err)
	certificate := writeCertificate(t)
	for _, args := range []string{
		"plan -f -", "plan -f pipe", "plan -f /dev/null --from -",
		"seal a b --cert cert.pem --from-file key=-", "seal a b --cert cert.pem --from-env-file pipe", "seal a b --from-literal a=b --cert pipe",
	} {
		for name, c := range map[string]struct {
			prelude   string
			inputEnds bool
		}{
			"while the input stays open":       {},
			"together with the input's writer": {inputEnds: true},
			"in a script's background":         {prelude: "trap '' INT;"},
		} {
			t.Run(args+" "+name, func(t *testing.T) {
				ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
				defer cancel()
				dir := t.TempDir()
				require.NoError(t, os.Symlink(certificate, filepath.Join(dir, "cert.pem")))
				require.NoError(t, syscall.Mkfifo(filepath.Join(dir, "pipe"), 0o600))
				var stdout bytes.Buffer
				cmd := exec.CommandContext(ctx, "sh", "-c", c.prelude+`exec "$0" `+args+" <pipe", program)
				cmd.Dir, cmd.Stdout = dir, &stdout
				require.NoError(t, cmd.Start())
				input, err := os.OpenFile(filepath.Join(dir, "pipe"), os.O_WRONLY, 0)
				require.NoError(t, err)
				defer input.Close()
				// This is more than a pipe holds, so the command has begun to read once it is written.
				_, err = input.WriteString("A=" + strings.Repeat("x", 150<<10))
				require.NoError(t, err)

				require.NoError(t, cmd.Process.Signal(os.Interrupt))
				if c.inputEnds {
					require.NoError(t, input.Close())
				}
				require.Error(t, cmd.Wait())
				require.Contains(t, []string{"signal: interrupt", "exit status 130"}, cmd.ProcessState.String())
				require.Empty(t, stdout.String())
			})
		}
	}
}
