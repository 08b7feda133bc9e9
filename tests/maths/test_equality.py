"""Which answers are the same. Each line of a table is one pair."""

import pytest
from mpmath.libmp import gammazeta

from steady_eval.score.grading.maths.equality import same_answer
from steady_eval.score.grading.maths.reading import read_answer
from steady_eval.score.grading.maths.worker import reply_to


def table(text):
    return [tuple(side.strip() for side in line.split(" ¦ ")) for line in text.strip().splitlines()]


EQUAL = table(r"""
\color{red}{5} ¦ 5
\$5 ¦ 5 dollars
0.5 ¦ \frac12
1\frac{1}{4} ¦ 1.25
-2 1/2 ¦ -2.5
2½ ¦ 2.5
0.1\overline{6} ¦ 1/6
2.5e-3 ¦ 0.0025
2 × 10^(-10) ¦ 2 \cdot 10^{-10}
11,\! 111,\! 100 ¦ 11111100
\$16,\!386.16 ¦ 16386.16
\frac{12}{5,525} ¦ 12/5525
1 000 000 ¦ 10^6
1.2 million ¦ 1,200,000
seven ¦ 7
\textbf{(B)}\ 12 ¦ 12
2\gamma ¦ \gamma + \gamma
\overline{CD} ¦ CD
[0,1] U [2,3] ¦ [0,1] \cup [2,3]
(1,2,3)^T ¦ \begin{pmatrix} 1 \\ 2 \\ 3 \end{pmatrix}
5\,\text{kg}\cdot\text{m} ¦ 5
2 red, 3 blue ¦ 3 blue balls and 2 red balls
\text{(A)} \text{ and } \text{(C)} ¦ C, A
15th ¦ 15
2(3) ¦ 6
2\binom{4}{2} ¦ 12
2^3^2 ¦ 512
\sqrt[3]{-8} ¦ -2
\sqrt{3+2\sqrt2} ¦ 1+\sqrt{2}
6√55/5 ¦ \frac{6\sqrt{55}}{5}
sqrt((17 + sqrt(209))/2) ¦ \sqrt{\frac{17+\sqrt{209}}{2}}
13/3 * sqrt(3) ¦ \frac{13}{\sqrt3}
log₂(8) ¦ 3
sqrt 12 ¦ 2√3
∛27 ¦ 3
\cos\frac{\pi}{7} - \cos\frac{2\pi}{7} + \cos\frac{3\pi}{7} ¦ 0.5
\cos 60^\circ ¦ 1/2
\cos 13^\circ ¦ \sin 77°
\pi(2) ¦ 2π
\frac{1}{i} ¦ -i
e^{i\pi} ¦ -1
(1+i)^2 ¦ 2i
\frac{3}{\mathrm{e}} ¦ 3e^{-1}
\gcd(12, 18) ¦ 6
\sum_{k=1}^{4} k ¦ 10
\lfloor 2.5 \rfloor ¦ 2
x² − 1 ¦ (x-1)(x+1)
x ¦ \frac{2x}{2}
n(n+1) ¦ n^2+n
a(b+c) ¦ ab+ac
ad-bc ¦ da-cb
a^2b^2 ¦ (ab)^2
abc ¦ cba
6x\sqrt{x} ¦ \sqrt{36x^3}
\sec x ¦ 1/cos(x)
2\arcsin\sqrt{t} ¦ \arccos(1-2t)
\sin x \cdot \cos x ¦ \frac{\sin 2x}{2}
\ln 2 / \ln 3 ¦ \log_3 2
\log_2 3 \cdot \log_3 4 ¦ 2
\sin 30^\circ \times 4 ¦ 2
\sin \pi/6 \cdot 2 ¦ 1
\sin x/2 ¦ \sin\frac{x}{2}
\sin x e^x \cdot 2 ¦ 2e^x\sin(x)
\log_e 2^e ¦ e\ln 2
a_n^2 ¦ (a_{n})^2
\pi^2(3) ¦ 3\pi^2
2 theta ¦ 2\theta
4 alpha particles ¦ 4
\frac{n!}{k(n-k)!} ¦ \binom{n}{k}(k-1)!
x = y = 1 ¦ (x, y) = (1, 1)
\le ¦ <=
3 - 2f(x) ¦ -2f(x)+3
28 + 9 = 37 ¦ 37
\frac{1+\sqrt5}{2} \approx 1.618 ¦ (1+√5)/2
x = 5 ¦ 5
a + b = 5 ¦ 5
P(5) = 125 ¦ 125
\angle ABC = 30^\circ ¦ 30
\text{Area} = 12 ¦ 12
The largest value of n is 12. ¦ 12
f(t) = t^2 ¦ f(x) = x^2
f(x) = 2x \text{ for all } x ¦ 2x
y = 2x + 3 ¦ 3 + 2x
y = 2x + 3 ¦ 4x - 2y + 6 = 0
x^2 + y^2 = 4 ¦ \frac{x^2}{4} + \frac{y^2}{4} = 1
5 \text{ cm} ¦ 5
5cm ¦ 5 \text{ centimeters}
440\text{ cm}^2 ¦ 440 square centimeters
15\mbox{ cm}^2 ¦ 15 cm²
8\sqrt{3} \text { square inches} ¦ \sqrt{192}
\frac{3}{4}\pi\text{ inches} ¦ 0.75\pi
2.6 \, \mathrm{m/s} ¦ 2.6
45\text{ mph} ¦ 45 miles per hour
18 ways ¦ 18\text{ arrangements}
3 more apples ¦ 3
30^\circ ¦ 30 degrees
30° ¦ 30
30^{\circ} ¦ \frac{\pi}{6}
12.5\% ¦ 12.5
12.5\% ¦ 1/8
221_3 ¦ 221_{3}
221_3 ¦ 221
152A_{11} ¦ 152A_11
\text{4:30 p.m.} ¦ 4:30 PM
9\text{ a.m.} ¦ 9:00 am
5:8 ¦ 0.625
1:2:3 ¦ 2:4:6
\text{(C)} ¦ C
\text{(E)} ¦ E
\text{East} ¦ east
\text{C,E} ¦ E, C
1, 2, and 3 ¦ \{3, 2, 1\}
x = 1 \text{ or } x = 2 ¦ 2, 1
x = 1, 2 ¦ x = 2 or x = 1
120,240 ¦ 240, 120
1 \pm \sqrt{2} ¦ 1-√2, 1+√2
x = \frac{1 \pm \sqrt5}{2} ¦ \frac{1-\sqrt5}{2}, \frac{1+\sqrt5}{2}
\{1\pm\sqrt{5},-2\} ¦ -2, 1+\sqrt5, 1-\sqrt5
(\pm 1, 0) ¦ (1, 0), (-1, 0)
(1,2), (3,4) ¦ (3,4) \text{ and } (1,2)
(1,200) ¦ (1, 200.0)
x = 1, y = 2 ¦ (1, 2)
y = 2, x = 1 ¦ (x, y) = (1, 2)
\begin{pmatrix} 1/2 \\ 2 \\ 3 \end{pmatrix} ¦ (0.5, 2, 3)
\begin{bmatrix} 7 \\ -2 \end{bmatrix} ¦ \langle 7, -2 \rangle
\begin{pmatrix} 1 & 2 \\ 3 & 4 \end{pmatrix} ¦ [[1, 2], [3, 4]]
\frac12\begin{pmatrix} 2 \\ 4 \end{pmatrix} ¦ \begin{pmatrix}1\\2\end{pmatrix}
-1 < x \le 3 ¦ (-1, 3]
x ≥ 2 ¦ [2, +∞)
2 \leqslant x ¦ x >= 2
x \in [-2,7] ¦ -2 \le x \le 7
x < 1 \text{ or } x > 3 ¦ (3, \infty) \cup (-\infty, 1)
x > 1 \text{ and } x \ne 2 ¦ (1,2) \cup (2,\infty)
x \neq 5 ¦ \mathbb{R} \setminus \{5\}
\{x \mid x > 0\} ¦ (0, \infty)
|x| < 2 ¦ (-2, 2)
a \le -2 or a = 1 ¦ \{1\} \cup (-\infty, -2]
(0, 1) \text{ or } (2, 3) ¦ (0,1) ∪ (2,3)
(0, 1] \cup (1, 2) ¦ (0, 2)
x + y < 1 ¦ 2 > 2x + 2y
all real numbers ¦ (-\infty, \infty)
\emptyset ¦ \text{no solution}
infinity ¦ +\infty
""")

DIFFERENT = table(r"""
\$5 ¦ 5\text{ cents}
\$5 ¦ €5
1/2/2020 ¦ 1/4040
0.333333333 ¦ \frac13
3.14159265358979323846264338327950288 ¦ \pi
\frac{1}{51!} ¦ \frac{1}{50!}
10^{-30} ¦ 0
2^{-100}\pi ¦ 2^{-101}\pi
e^{-100} ¦ e^{-101}
10^{100} + 11 ¦ 10^{100} + 12
10^{100} + \sqrt2 ¦ 10^{100} + \sqrt3
\sqrt{10^{700}+1} ¦ 10^{350}
x + 10^{-90} ¦ x
2(3) ¦ 5
2 1/2 ¦ 21/2
2e-1 ¦ 0.2
1/0 ¦ 2/0
\infty ¦ -\infty
2 + \frac{3}{\mathrm{e}} ¦ 2 - \frac{3}{\mathrm{e}}
3\text{i} ¦ 3
2 m ¦ 2
2mg ¦ 2
2\mathrm{a} ¦ 2
3 \text{ below zero} ¦ 3
2 red, 3 blue ¦ 3 red, 2 blue
2 xy ¦ 2
4 abc ¦ 4
2 pi ¦ 2
5! ¦ 5
2 theta ¦ 2
2^T ¦ 2
A^{T} ¦ A
I^2 R ¦ IR
I_1 ¦ I_2
\ln 2 / \ln 3 ¦ \ln\frac{2}{\ln 3}
(n+1)! + 10^{-40} ¦ (n+1) \cdot n!
x = y = 1 ¦ x = 1
x = y = 1 ¦ x = z = 1
< ¦ >
R - r ¦ r - R
|x| ¦ x
\sqrt{x^2+2x+1} ¦ x+1
|x-200| ¦ 200-x
\lfloor x \rfloor ¦ \lceil x \rceil - 1
\cos 60^\circ ¦ \cos 60
x = 5 ¦ y = 5
2x + z = 1 ¦ 1
x - y = 0 ¦ 0
y = 2x ¦ y = 2x + 1
x^2 = 4 ¦ x = 2
x^2 + y^2 = -1 ¦ x^2 + y^2 = -2
5 cm ¦ 5 m
5 \text{ cm} ¦ 5 \text{ m}
5 \text{ cm} ¦ 5 \text{ cm}^2
x = 5 \text{ feet} ¦ x = 5 \text{ inches}
5 dollars ¦ 5 cents
5 million ¦ 5
5 or more ¦ 5
3 more than x ¦ 3
5 \text{ is wrong} ¦ 5
3 squared ¦ 3
3 fourths ¦ 3
less than 10 ¦ 10
The value is not 12 ¦ 12
9m^2 for m \ge 1 ¦ 9m^2 \ge 1
50\% ¦ 0.5\%
50\% ¦ 5000
30^\circ ¦ 30 \text{ radians}
221_3 ¦ 221_4
221_3 ¦ 25
9 a.m. ¦ 9 p.m.
4:30 ¦ 2:15
1:2:3 ¦ 1:3:2
dog ¦ god
\text{ACF} ¦ \text{CAF}
-3, 8 ¦ -3
x = ±1, y = ±2 ¦ x = ±2, y = ±1
1, 2, ... ¦ 1, 2
36 \text{ and } 49 ¦ 49
12 or 13 ¦ 13
\pm 17 ¦ 17
1, 1, 2 ¦ 1, 2, 2
k = 5, 6, 7 ¦ k = 4, 5, 6
x = 1, y = 2 ¦ x = 2, y = 1
x = 1, y = 2 ¦ (2, 1)
y = 1, x = 2 ¦ (1, 2)
(7, -2) ¦ (-2, 7)
(5, 1) ¦ 5
(1,200) ¦ 1200
\{1, 2\} ¦ (1, 2)
[1, 2] ¦ (1, 2)
[1, 2] ¦ 1, 2
\begin{pmatrix} 1 \\ 2 \\ 3 \end{pmatrix} ¦ (1, 3, 2)
\begin{pmatrix} 1 & 2 \\ 3 & 4 \end{pmatrix} ¦ (1, 2, 3, 4)
\begin{pmatrix} 1 & 2 \\ 3 & 4 \end{pmatrix} ¦ \begin{pmatrix} 1 & 3 \\ 2 & 4 \end{pmatrix}
x > 2 ¦ [2, \infty)
x > 2 ¦ x < 2
x > 2 ¦ y > 2
x > 2 ¦ 2
x > 1 or x < 3 ¦ x > 1 and x < 3
x > 1 or y < 3 ¦ x > 1 and y < 3
0 < x < 1 ¦ (1, 0)
x < 10^{-20} ¦ x < 10^{-21}
(0,1) \cup (1,2) ¦ (0,2)
x + y < 1 ¦ x + y > 1
no solution ¦ 0
""")


@pytest.mark.parametrize(("a", "b"), EQUAL)
def test_equal_in_both_directions(a, b):
    assert same_answer(read_answer(a), read_answer(b))
    assert same_answer(read_answer(b), read_answer(a))


@pytest.mark.parametrize(("a", "b"), DIFFERENT)
def test_different_in_both_directions(a, b):
    assert not same_answer(read_answer(a), read_answer(b))
    assert not same_answer(read_answer(b), read_answer(a))


@pytest.mark.parametrize(
    "answer",
    ["3 4", "1.000.000", "5!!", "x'", r"1 + 2 + \dots + n", "12_3 + 1", "(1 + 2", r"\vec{a}\times\vec{b}"],
)
def test_what_the_parser_would_misread_is_refused(answer):
    assert reply_to("read", [answer]) == "error"


def test_the_limit_on_length():
    assert reply_to("read", ["x".center(10_000)]) == "read"
    assert reply_to("read", ["x".center(10_001)]) == "error"


def test_factorials_cancel_by_algebra_and_not_to_600_digits(monkeypatch):
    """The digits take so long that the verdict would depend on the machine."""
    precisions = []
    coefficients = gammazeta.gamma_taylor_coefficients
    monkeypatch.setattr(
        gammazeta, "gamma_taylor_coefficients", lambda bits: precisions.append(bits) or coefficients(bits)
    )
    assert reply_to("weigh", [r"\frac{m!}{j!(m-j)!}", r"\binom{m}{j}"]) == "equal"
    assert 0 < max(precisions) < 500
