package limit

import (
	"strconv"
	"strings"
)

// quantityDigits is how many characters a quantity may have, and how large its exponent may be.
const quantityDigits = 1000

// CheckQuantity fails if Kubernetes would take too long over a quantity: it works with every digit that an exponent
// stands for. It does not check the syntax.
func CheckQuantity(text string) error {
	var exponent int64
	if at := strings.LastIndexAny(text, "eE"); at >= 0 {
		exponent, _ = strconv.ParseInt(text[at+1:], 10, 64) // 0 if it is no number, and the nearest if out of range.
	}
	if len(text) > quantityDigits || exponent > quantityDigits || exponent < -quantityDigits {
		return Errorf("a quantity may have %d characters, and an exponent no larger than that", quantityDigits)
	}
	return nil
}
