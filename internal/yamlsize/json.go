package yamlsize

// MeasureJSON is Measure for one JSON value after another, some of which YAML
// refuses. It builds nothing, does not check the syntax, and counts no Objects.
func (l Limits) MeasureJSON(text string) (Size, error) {
	var size Size
	// open holds the number of keys so far of each list and mapping that is not closed yet.
	var open []int64
	for i := 0; i < len(text); {
		start := i
		i = tokenEnd(text, i)
		switch text[start] {
		case ' ', '\t', '\r', '\n', ',':
		case ']', '}':
			open = open[:max(0, len(open)-1)]
		case ':':
			if last := len(open) - 1; last >= 0 {
				open[last]++
				size.Width = max(size.Width, open[last])
			}
		default:
			size.Nodes++
			size.Bytes += nodeBytes
			if len(open) == 0 {
				size.Documents++
				size.Bytes += nodeBytes
			}
			switch text[start] {
			case '[', '{':
				open = append(open, 0)
				size.Depth = max(size.Depth, int64(len(open)))
			case '"':
				size.Bytes += int64(max(0, i-start-len(`""`)))
			default:
				size.Bytes += int64(i - start)
			}
			if err := l.Check(size); err != nil {
				return size, err
			}
		}
	}
	return size, l.Check(size)
}

func tokenEnd(text string, start int) int {
	i := start + 1
	switch {
	case text[start] == '"':
		for ; i < len(text) && text[i] != '"'; i++ {
			if text[i] == '\\' {
				i++
			}
		}
		return min(i+1, len(text))
	case !endsLiteral(text[start]):
		for i < len(text) && !endsLiteral(text[i]) {
			i++
		}
	}
	return i
}

func endsLiteral(b byte) bool {
	switch b {
	case ' ', '\t', '\r', '\n', ',', ':', '[', ']', '{', '}', '"':
		return true
	default:
		return false
	}
}
