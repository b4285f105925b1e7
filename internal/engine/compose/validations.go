package compose

import (
	"strings"

	"github.com/function-patchwork/function-patchwork/internal/engine/program"
)

// An invalidError has the messages of the validations that an XR fails. It is for the XR's author, so it names no place.
type invalidError []string

func (e invalidError) Error() string { return "the XR is not valid: " + strings.Join(e, "; ") }

// validate fails if any of the input's validations is false.
func (s scope) validate() error {
	var invalid invalidError
	var first program.Place
	for _, v := range s.program.Validations {
		s.at = s.siteAt(v.Rule.Place)
		valid, why, err := s.test(v.Rule)
		if err != nil {
			return err
		}
		if valid || why != nil {
			continue
		}
		s.tracer.invalid(v.Rule)
		message, err := s.validationMessage(v)
		if err != nil {
			return err
		}
		if invalid == nil {
			first = v.Rule.Place
		}
		if len(invalid) < maxResults {
			invalid = append(invalid, message)
		}
	}
	if invalid == nil {
		return nil
	}
	return s.fail(first, invalid)
}

func (s scope) validationMessage(v program.Validation) (string, error) {
	const longest = 1000
	if v.Message != nil {
		message, why, err := s.render(v.Message)
		switch {
		case err != nil:
			return "", err
		case why != nil || message.IsNil() || message.IsContainer():
		case v.Message.Constant.Exists() || !s.secrets().carries(v.Message.Place, site{}):
			text := strings.TrimSpace(message.Text())
			return text[:min(len(text), longest)], nil
		}
	}
	return brief(strings.Join(strings.Fields(v.Rule.Text()), " ")) + " is false", nil
}
