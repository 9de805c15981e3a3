package seal

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func fromEnvFile(content string) (Values, error) {
	return Sources{EnvFiles: []string{"-"}}.Read(strings.NewReader(content))
}

func TestAnEnvFileGivesTheSameValuesHoweverItWasSaved(t *testing.T) {
	for _, content := range []string{
		"A=é=#\nB=\n", "\xef\xbb\xbfA=é=#\r\nB=", "# note\r\n\r\n  export A=é=#\rB=\r",
		"\xff\xfeA\x00=\x00\xe9\x00=\x00#\x00\n\x00B\x00=\x00",
	} {
		values, err := fromEnvFile(content)
		require.NoError(t, err)
		require.Equal(t, Values{"A": []byte("é=#"), "B": {}}, values)
	}
}

func TestAnUnclearSourceIsRefusedWithoutQuotingIt(t *testing.T) {
	for content, want := range map[string]string{
		"A=1\nhunter2": "line 2: must be KEY=VALUE", `A="hunter2"`: "line 1: the value starts with a quote", "A=hunter2\nA=hunter2": `"A" is given twice`,
		"A=hunter2 ": "ends with a space", "A=hunter2 # old": "ends in a comment",
		"A = hunter2": "a key may hold only", "A=hunter2\xe9": "save it as UTF-8", "# hunter2": "nothing to seal", "A=" + strings.Repeat("hunter2", 30000): "larger than",
	} {
		_, err := fromEnvFile(content)
		require.ErrorContains(t, err, want)
		require.NotContains(t, err.Error(), "hunter2")
	}
}

func FuzzAnEnvFilesValuesComeFromItsLines(f *testing.F) {
	f.Add("A=b\r\nexport C=d=e")
	f.Add(envFileOf(mostKeys, 1))
	f.Fuzz(func(t *testing.T, content string) {
		values, _ := fromEnvFile("\n" + content)
		require.LessOrEqual(t, len(values), mostKeys)
		for key, value := range values {
			require.Contains(t, content, key+"="+string(value))
		}
	})
}
