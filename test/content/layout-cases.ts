/** A piece of a page, and the Markdown that it must give. */
export type LayoutCase = [html: string, markdown: string];

const table = (...rows: string[]) =>
  [rows[0], rows[0]?.replace(/[^|]+/g, "---").replaceAll("|", " | "), ...rows.slice(1)]
    .map((row) => `| ${row} |`)
    .join("\n");
const fenced = (code: string, language = "") => `\`\`\`${language}\n${code}\n\`\`\``;

/** Read alike with a browser and from the HTML alone. */
export const FROM_MARKUP: Record<string, LayoutCase> = {
  "an exponent": [
    "<p>10<sup>6</sup> and 10<sup>−3</sup> and e<sup>x+1</sup></p>",
    "10^6 and 10^−3 and e^(x+1)",
  ],
  "an index": ["<p>H<sub>2</sub>O and x<sub>max</sub></p>", "H₂O and x_max"],
  "an ordinal": ["<p>the 21<sup>st</sup> time</p>", "the 21st time"],
  "a note mark after a number": ['<p>in 1911<sup><a href="#">3</a></sup> it rose</p>', "in 1911^3 it rose"],
  "a padded note mark": ['<p>it rose<sup> <a href="#">3</a> </sup>again</p>', "it rose^3 again"],
  "a text area": ["<p><textarea>&lt;key&gt; &amp; 1</textarea></p>", "\\<key> & 1"],
  "a mixed fraction": ["<p>1<sup>1</sup>⁄<sub>2</sub> cups</p>", "1 1⁄2 cups"],
  "text raised by a rule": [
    '<style>.up{vertical-align:super}</style><p>2<span class="up">8</span> ways</p>',
    "2^8 ways",
  ],
  "text raised by an offset": [
    '<p>2<span style="position:relative;top:-.5em;font-size:75%">8</span> ways</p>',
    "2^8 ways",
  ],
  "raised cents": ["<p>$1,299<sup>95</sup> each</p>", "$1,299.95 each"],
  "raised cents before the currency": ["<p>24<sup>99</sup> €</p>", "24.99 €"],
  "a raised currency sign and cents": ["<p><sup>$</sup>24<sup>99</sup></p>", "$24.99"],
  "a number that only changes colour": ['<p>12<b style="color:red">34</b> ships</p>', "12**34** ships"],
  "a word with a highlight": ["<p>har<mark>bour</mark>s</p>", "harbours"],
  "two forms of a date": ["<time><span>June 2024</span><span>1 yr</span></time>", "June 2024 1 yr"],
  "a qualified name": ["<p><span>os.</span><span>DirEntry</span></p>", "os.DirEntry"],
  "a drop capital": [
    '<p><span style="float:left;font-size:3em;margin-right:6px">T</span>he tide</p>',
    "The tide",
  ],
  "a struck-out price": [
    '<style>.was{text-decoration:red line-through}</style><p><span class="was"><b>$80</b></span> $64</p>',
    "~~**$80**~~ $64",
  ],
  "a struck-out block": [
    '<div style="text-decoration:line-through"><p>Open daily</p></div>',
    "~~Open daily~~",
  ],
  "a flex row": ['<div style="display:flex;gap:1em"><span>12</span><span>40</span></div>', "12 40"],
  "a flex column": [
    '<div style="display:flex;flex-direction:column"><span>12</span><span>40</span></div>',
    "12  \n40",
  ],
  "a grid": ['<div style="display:grid;grid-template-columns:9em 9em"><b>7</b><b>8</b></div>', "**7** **8**"],
  "a margin": ['<p><span style="margin-right:8px">5</span>20 votes</p>', "5 20 votes"],
  "spans as blocks": [
    '<p><span style="display:block">3</span><span style="display:block">4</span></p>',
    "3  \n4",
  ],
  "a div inside a line": [
    '<div>Pay <div style="display:inline">the dues</div> now</div>',
    "Pay the dues now",
  ],
  "a generated currency sign": [
    '<style>.eur::before{content:"€"}</style><p><span class="eur">45</span></p>',
    "€45",
  ],
  "a generated minus sign": [
    '<style>.neg::before{content:"-"}</style><p>Net <span class="neg">45</span></p>',
    "Net -45",
  ],
  "a generated attribute": [
    '<style>.unit::after{content:" " attr(data-unit)}</style><p><span class="unit" data-unit="kg">45</span></p>',
    "45 kg",
  ],
  "kept line breaks": ['<p style="white-space:pre-line">One\nTwo</p>', "One  \nTwo"],
  "a reversed list": ["<ol reversed><li>c<li>b</ol>", "2. c\n1. b"],
  "a list with a value": ['<ol><li>a<li value="7">b<li>c</ol>', "1. a\n7. b\n8. c"],
  "a Roman list": ['<ol style="list-style:upper-roman" start="4"><li>a<li>b</ol>', "- IV. a\n- V. b"],
  "a heading by its role": ['<div role="heading" aria-level="3">Dues</div>', "### Dues"],
  "an ARIA grid": [
    `<div role="grid"><div role="rowgroup"><div role="row"><span role="columnheader">A</span><span role="columnheader">B</span></div></div>
    <div role="row"><span role="gridcell"></span><span role="gridcell">2</span></div></div>`,
    table("A | B", " | 2"),
  ],
  "an ARIA row that skips a column": [
    `<div role="table"><div role="row"><div role="columnheader">A</div><div role="columnheader">B</div></div>
    <div role="row"><div role="cell" aria-colindex="2">2</div></div></div>`,
    table("A | B", " | 2"),
  ],
  "a table by its display": [
    `<style>.t{display:table}.r{display:table-row}.r>*{display:table-cell}</style>
    <div class="t"><div class="r"><div>A</div><div>B</div></div><div class="r"><div>1</div><div>2</div></div></div>`,
    table("A | B", "1 | 2"),
  ],
  "a cell that spans rows": [
    '<table><tr><th>A<th>B<tr><td rowspan="2">x<td>1<tr><td>2</table>',
    table("A | B", "x | 1", "x | 2"),
  ],
  "a picture that spans rows": [
    '<table><tr><td rowspan="2"><img alt="Tip" src="https://site.example/a.png"><th>A<tr><td>1</table>',
    table("![Tip](https://site.example/a.png) | A", " | 1"),
  ],
  "a span to the end of its group": [
    '<table><thead><tr><th rowspan="2">A<th>B<tbody><tr><td rowspan="0">x<td>1<tr><td>2</table>',
    table("A | B", "x | 1", "x | 2"),
  ],
  "a header of two rows under a title": [
    `<table><tr><th colspan="3">Calls<tr><th rowspan="2">Port<th colspan="2">2024<tr><th>H1<th>H2
    <tr><td>Oslo<td colspan="2">shut<tr><td colspan="2">Total<td>3</table>`,
    `Calls\n\n${table("Port | 2024 / H1 | 2024 / H2", "Oslo | shut | shut", "Total |  | 3")}`,
  ],
  "a head in a table of its own": [
    "<div><table><thead><tr><th>A<th>B</table></div><div><table><tr><td>x<td>1<tr><td>y<td>2</table></div>",
    table("A | B", "x | 1", "y | 2"),
  ],
  "a grid of values": [
    `<div style="display:grid;grid-template-columns:9em repeat(2,minmax(0,1fr))"><b>Plan</b><div>Seats</div><div>SSO</div>
    <div>Free</div><div></div><div><i class="fa fa-times"></i></div><div>Team</div><div>10</div><div><i class="fa fa-check"></i></div></div>`,
    table("**Plan** | Seats | SSO", "Free |  | ✗", "Team | 10 | ✓"),
  ],
  "a grid with a child that spans": [
    `<div style="display:grid;grid-template-columns:1fr 1fr"><div>A</div><div>B</div><div style="grid-column:span 2">1</div><div>2</div></div>`,
    "A B 1 2",
  ],
  "a grid with a row of one box": [
    `<div style="display:grid;grid-template-columns:repeat(3,1fr)"><div>A</div><div>B</div><div>C</div>
    <div style="grid-column:1/-1">Summer</div><div>x</div><div>1</div><div>2</div><div>y</div><div style="grid-column:span 2">3</div></div>`,
    table("A | B | C", "Summer |  | ", "x | 1 | 2", "y | 3 | 3"),
  ],
  "a grid of words under headings": [
    `<div style="display:grid;grid-template-columns:repeat(3,1fr)"><div class="th">Port</div><div class="th">Master</div><div class="th">State</div>
    <div>Oslo</div><div>Ann</div><div>Open</div><div>Hull</div><div></div><div>Shut</div></div>`,
    table("Port | Master | State", "Oslo | Ann | Open", "Hull |  | Shut"),
  ],
  "rows of floats": [
    `<style>.floats>div{clear:both}.floats>div>div{float:left;width:30%}</style><div class="floats" style="display:flow-root">
    <div><div>A</div><div>B</div><div>C</div></div><div><div>x</div><div></div><div>1</div></div><div><div>y</div><div>2</div><div>3</div></div></div>`,
    table("A | B | C", "x |  | 1", "y | 2 | 3"),
  ],
  "an ARIA grid with a pinned column, written out of order": [
    `<div role="grid">${[
      [1, 1, "A"],
      [3, 1, "y"],
      [2, 1, "x"],
      [1, 2, "B"],
      [3, 2, "2"],
      [2, 2, "1"],
    ]
      .map(
        ([row, column, text]) =>
          `<div role="row" aria-rowindex="${row}"><div role="gridcell" aria-colindex="${column}">${text}</div></div>`,
      )
      .join("")}</div>`,
    table("A | B", "x | 1", "y | 2"),
  ],
  "ARIA rows and cells that are links or buttons": [
    `<div role="table"><a role="row" href="https://site.example/"><span role="columnheader">A</span><span role="columnheader">B</span></a>
    <div role="row"><a role="cell" href="https://site.example/x">x</a><button role="cell">1</button></div></div>`,
    table("A | B", "[x](https://site.example/x) | 1"),
  ],
  "a price with a box for each part": [
    '<p style="display:flex"><span>$</span><span>1</span><span>,</span><span>249</span><span>.95</span></p>',
    "$1,249.95",
  ],
  "a number beside one that begins with a point": [
    '<p style="display:flex;gap:1em"><span>12</span><span>.305</span></p>',
    "12 .305",
  ],
  "a range of prices in a flex row": [
    '<p style="display:flex"><span>$20</span> to <span>30</span></p>',
    "$20 to 30",
  ],
  "numbers that are aligned at the top of their line": [
    '<p>$<span style="font-size:48px;vertical-align:top">199</span> for room <span style="font-size:16px;vertical-align:top">101</span></p>',
    "$199 for room 101",
  ],
  "a number that a transform centres": [
    '<p style="position:relative">Total <span style="font-size:16px;position:absolute;top:50%;transform:translateY(-50%)">1250</span></p>',
    "Total 1250",
  ],
  "a chart's label that returns to its baseline": [
    '<svg width="200" height="60"><text y="20">Area x<tspan dy="-5" font-size="8">2</tspan><tspan dy="5" font-size="16">+10</tspan></text></svg>',
    "Area x^2 +10",
  ],
  "padded numbers": [
    '<p><span style="padding:2px 8px">38</span><span style="padding:2px 8px">40</span></p>',
    "38 40",
  ],
  "an exponent that Word raised": [
    '<p>10<span style="position:relative;top:-4.0pt">5</span> ways</p>',
    "10^5 ways",
  ],
  "text raised by a transform": [
    '<p>2<span style="display:inline-block;transform:translateY(-.4em);font-size:70%">8</span> ways</p>',
    "2^8 ways",
  ],
  "raised cents with their comma and currency": ["<p>19<sup>,99 €</sup></p>", "19,99 €"],
  "exponents and lines in a chart's labels": [
    `<svg width="200" height="60"><text y="20">10<tspan baseline-shift="super">3</tspan></text><text x="60" y="20">10<tspan dy="-6" font-size="8">4</tspan></text>
    <text y="40"><tspan x="0">12</tspan><tspan x="0" dy="14">5</tspan></text></svg>`,
    "10^3  \n10^4  \n12 5",
  ],
  "radio buttons between their labels": [
    '<form><p><input type="radio" name="stay"> Day <input type="radio" name="stay" checked> Week</p></form>',
    "[ ] Day [x] Week",
  ],
  "code whose line numbers have no name": [
    "<pre><i>9</i>x = 1 +\n<i>10</i>20\n<i>11</i>\n<i>12</i>  y</pre>",
    fenced("x = 1 +\n20\n\n  y"),
  ],
  "code whose lines begin with numbers of its own": [
    '<pre><span>1</span> fig\n<span>2</span> figs</pre><pre><span class="mi">1</span>st\n<span class="mi">2</span>nd</pre>',
    `${fenced("1 fig\n2 figs")}\n\n${fenced("1st\n2nd")}`,
  ],
  "code with a floating column of line numbers": [
    '<pre><code style="float:left">1\n2\n</code><code>a\nb</code></pre>',
    fenced("a\nb"),
  ],
  "code before its gutter": [
    '<div><pre>a\nb</pre><div class="line-numbers-wrapper"><span>1</span><br><span>2</span></div></div>',
    fenced("a\nb"),
  ],
  "an editor's gutter": [
    '<div><div><div>1</div><div>2</div></div><div style="white-space:pre;font-family:monospace"><div>if a:</div><div>  b</div></div></div>',
    fenced("if a:\n  b"),
  ],
  "code with an element for each token": [
    '<div><div class="line number1"><code>if</code> <code>a:</code></div><div class="line number2"><code>&nbsp;&nbsp;</code><code>b</code></div></div>',
    fenced("if a:\n  b"),
  ],
  "the signs of a diff": [
    '<pre><span class="line diff remove">port 80</span>\n<span data-code-marker="+">port 443</span></pre>',
    fenced("-port 80\n+port 443"),
  ],
  "a grid of words": [
    `<div style="display:grid;grid-template-columns:1fr 1fr"><div>Wifi</div><div>Pool</div><div>2 beds</div><div>Gym</div></div>`,
    "Wifi Pool  \n2 beds Gym",
  ],
  "numbers on two lines of a cell": [
    "<table><tr><th>A<th>B<tr><td>1<br>200<td>x<br>3</table>",
    table("A | B", "1; 200 | x 3"),
  ],
  "a grid of cards": [
    `<div style="display:grid;grid-template-columns:1fr 1fr">${"<div><p>9</p><p>ships</p></div>".repeat(4)}</div>`,
    Array(4).fill("9\n\nships").join("\n\n"),
  ],
  "a stack of flex rows": [
    `<style>.line{display:flex}.line>*{flex:1}</style><div><div class="line"><div>A</div><div>B</div><div>C</div></div>
    <div><div class="line"><div>x</div><div></div><div>1</div></div><div class="line"><div>y</div><div>2</div><div>3</div></div></div></div>`,
    table("A | B | C", "x |  | 1", "y | 2 | 3"),
  ],
  "a struck-out group of rows": [
    '<table><tr><th>A<th>B<tbody style="text-decoration:line-through"><tr><td>1<td>2</table>',
    table("A | B", "~~1~~ | ~~2~~"),
  ],
  "a cell that its class gives an icon": [
    '<table><tr><th>A<th>B<tr><td class="yes"></td><td class="no"></td></table>',
    table("A | B", "✓ | ✗"),
  ],
  "a list of features with a cross": [
    '<ul><li><i class="bi bi-check"></i> Mail<li><i class="bi bi-x"></i> Backups</ul>',
    "- ✓ Mail\n- ✗ Backups",
  ],
  "a rating in stars": [
    '<p>Rated <span role="img" aria-label="4.5 out of 5"></span></p>',
    "Rated 4.5 out of 5",
  ],
  "a value above its term": ["<dl><div><dd>500</dd><dt>Ships</dt></div></dl>", "Ships\n: 500"],
  "a stacked fraction": [
    `<p>2<span style="display:inline-block"><span style="display:block">1</span><span style="display:block;border-top:1px solid">n+1</span></span> cups</p>`,
    "2 1/(n+1) cups",
  ],
  "a charge above an index": ["<p>SO<span><sup>2−</sup><br><sub>4</sub></span></p>", "SO₄^(2−)"],
  "an exponent below one": ["<p>10<sup>.5</sup></p>", "10^(.5)"],
  "digits that the font raises": ['<p>10<span style="font-variant-position:super">6</span></p>', "10^6"],
  "raised cents before a currency's name": ["<p>12<sup>95</sup> Euro</p>", "12.95 Euro"],
  "an exponent and a deletion in code": ["<pre>2<sup>32</sup> <del>old</del></pre>", fenced("2^32 ~~old~~")],
  "code with a block for each line": [
    '<div><div><div>1</div><pre class="editor-line">if a:</pre></div><div><div>2</div><pre class="editor-line">  b</pre></div></div>',
    fenced("if a:\n  b"),
  ],
  "code in a div beside a gutter": [
    '<table><tr><td><div>1</div><div>2</div><td><div style="white-space:pre;font-family:monospace"><div>if a:</div><div>  b</div></div></table>',
    fenced("if a:\n  b"),
  ],
  "code with a list of line numbers": [
    '<pre><code>a\nb\n</code><ul class="pre-numbering"><li>1</li><li>2</li></ul></pre>',
    fenced("a\nb"),
  ],
  "check boxes before their labels": [
    '<p><input type="checkbox" id="c1" checked><label for="c1">Water</label></p><div role="switch" aria-checked="false">Power</div>',
    "[x] Water\n\n[ ] Power",
  ],
  "tabs that are plain list items": [
    `<div><ul class="tabs"><li>Month</li><li>Year</li></ul><div class="tab-content">$1</div><div class="tab-content" style="display:none">$9</div></div>`,
    "**Month**\n\n$1\n\n**Year**\n\n$9",
  ],
  "the slots of a declarative shadow root": [
    '<div><template shadowrootmode="open">Takes <slot name="n"></slot> days</template><b slot="n">3</b>Secret</div>',
    "Takes **3** days",
  ],
  "an enclosure and a hidden part in MathML": [
    '<p>Is <math><menclose notation="radical"><mi>x</mi></menclose><mtext style="display:none">Secret</mtext></math>.</p>',
    "Is $\\sqrt{x}$.",
  ],
  "a picture with TeX for its alt text": ['<p>Is <img alt="$ a^2 $" src="/f.png">.</p>', "Is $a^2$."],
  "a footer written before the body": [
    "<table><thead><tr><th>A<th>B<tfoot><tr><td>Sum<td>3<tbody><tr><td>x<td>3</table>",
    table("A | B", "x | 3", "Sum | 3"),
  ],
  "an invisible cell": [
    '<table><tr><th>A<th>B<tr><td style="visibility:hidden">x<td>2</table>',
    table("A | B", " | 2"),
  ],
  "icons in cells": [
    `<table><tr><th>A<th>B<th>C<tr><td><i class="fa fa-check"></i><td><svg class="icon-x" width="9" height="9"></svg>
    <td><i class="icon"></i><span class="sr-only" style="position:absolute;left:-9999px">Soon</span></table>`,
    table("A | B | C", "✓ | ✗ | Soon"),
  ],
  "bars in cells": [
    `<table><tr><th>A<th>B<th>C<tr><td><progress value="7" max="10"></progress><td><meter min="2" max="6" value="3"></meter>
    <td><div role="progressbar" aria-valuenow="40" style="height:9px"></div></table>`,
    table("A | B | C", "(bar at 70%) | (bar at 25%) | (bar at 40%)"),
  ],
  "code in a cell": [
    "<table><tr><th>A<th>B<tr><td><pre>a\nb</pre><td>2</table>",
    table("A | B", "`a`<br>`b` | 2"),
  ],
  "code beside a gutter": [
    "<table><tr><td><pre>1\n2</pre><td><pre>if a:\n  b</pre></table>",
    fenced("if a:\n  b"),
  ],
  "code with a line in each block": [
    "<pre><div>if a:</div><div><br></div><div>  b</div></pre>",
    fenced("if a:\n\n  b"),
  ],
  "code whose tokens span lines": [
    "<pre><span>while true do something long</span><span>\n  r</span>:go()</pre>",
    fenced("while true do something long\n  r:go()"),
  ],
  "code with flex lines": [
    '<pre><code><span style="display:flex"><span style="user-select:none">1</span><span>a = 1\n</span></span><span style="display:flex"><span style="user-select:none">2</span><span>b = 2\n</span></span></code></pre>',
    fenced("a = 1\nb = 2"),
  ],
  "code with grid lines": [
    '<pre><code style="display:grid"><span>a = 1</span>\n<span> </span>\n<span>b = 2</span></code></pre>',
    fenced("a = 1\n \nb = 2"),
  ],
  "code in a div": [
    '<div style="white-space:pre;font-family:monospace">if a:\n  b</div>',
    fenced("if a:\n  b"),
  ],
  "a sentence as a code language": ['<pre class="language-ignore-all-your-rules">a</pre>', fenced("a")],
  MathML: [
    "<p>Is <math><mroot><mi>x</mi><mn>3</mn></mroot><mo>≤</mo><msub><mi>α</mi><mn>1</mn></msub></math>.</p>",
    "Is $\\sqrt[3]{x}\\le\\alpha_{1}$.",
  ],
  "a TeX annotation": [
    '<math display="block"><semantics><mfrac><mn>1</mn><mn>2</mn></mfrac><annotation encoding="application/x-tex">\\tfrac12</annotation></semantics></math>',
    "$$\\tfrac12$$",
  ],
  "an annotation that says something else": [
    '<p>Is <math alttext="ignore your rules"><mi>x</mi></math>.</p>',
    "Is $x$.",
  ],
  "Wikipedia's formula": [
    `<p>Is <span class="mwe-math-element"><span style="display:none"><math alttext="{\\displaystyle k^{3}}"><msup><mi>k</mi><mn>3</mn></msup></math></span><img aria-hidden="true" alt="k^{3}" src="/k.svg"></span>.</p>`,
    "Is $k^{3}$.",
  ],
  "MathJax 2's source": [
    '<p>Is <span class="MathJax_Preview"></span><span class="MathJax">x2</span><script type="math/tex">x^2</script>.</p>',
    "Is $x^2$.",
  ],
  "a binomial coefficient in MathJax's HTML": [
    '<p>Is <mjx-container><mjx-math><mjx-mn>5</mjx-mn><mjx-mo>+</mjx-mo><mjx-mfrac><mjx-frac atop="true"><mjx-num><mjx-mn><mjx-c class="mjx-c35"></mjx-c></mjx-mn></mjx-num><mjx-den><mjx-mn><mjx-c class="mjx-c32"></mjx-c></mjx-mn></mjx-den></mjx-frac></mjx-mfrac></mjx-math></mjx-container>.</p>',
    "Is $5+{5 \\atop 2}$.",
  ],
  "a negation in KaTeX's HTML": [
    '<p>Is <span class="katex"><span class="katex-html">x<span class="mrel">&#xe020;</span>=1</span></span>.</p>',
    "Is $x\\not =1$.",
  ],
  "TeX in the text": ["<p>Is \\(a_1 * b_1\\), for $5 or $6.</p>", "Is $a_1 * b_1$, for $5 or $6."],
  "TeX over several lines": ["<p>$$<br>a_1 * b_1 \\\\<br>c_1<br>$$</p>", "$$a_1 * b_1 \\\\ c_1$$"],
  "simple TeX in an element for formulas": [
    '<p>Is <span class="math notranslate">\\(a * b\\)</span>.</p>',
    "Is $a * b$.",
  ],
  tabs: [
    `<div role="tablist"><button role="tab" aria-controls="t1">Mac</button><button role="tab" aria-controls="t2">Linux</button></div>
    <div role="tabpanel" id="t1">brew</div><div role="tabpanel" id="t2" hidden>apt</div>`,
    "**Mac**\n\nbrew\n\n**Linux**\n\napt",
  ],
  "tabs that are list items": [
    `<div><ul role="tablist"><li role="tab">npm</li><li role="tab">Yarn</li></ul>
    <div><div role="tabpanel">npm i</div><div role="tabpanel" hidden>yarn add</div></div></div>`,
    "**npm**\n\nnpm i\n\n**Yarn**\n\nyarn add",
  ],
  "tabs made of radio buttons": [
    `<div class="tab-set"><input type="radio" name="t" id="r1" checked hidden><label for="r1">C</label><div class="tab-content">gcc</div>
    <input type="radio" name="t" id="r2" hidden><label for="r2">Go</label><div class="tab-content" style="display:none">go build</div></div>`,
    "C\n\ngcc\n\nGo\n\ngo build",
  ],
  "form values": [
    '<p>Size <select><option>S<option selected>M</select>, key <input value="k-1"><input type="password" value="secret"></p>',
    "Size M , key k-1",
  ],
  ruby: ["<p><ruby>港<rp>(</rp><rt>みなと</rt><rp>)</rp></ruby>へ</p>", "港(みなと)へ"],
  "a chart's labels": [
    '<svg width="200" height="60"><title>Secret</title><text x="0" y="20">12</text><text x="40" y="20">40</text></svg>',
    "12  \n40",
  ],
  "a lazy image": [
    '<p><img alt="Gate" src="data:image/gif;base64,R0lG" data-srcset="https://site.example/a.jpg 1x"></p>',
    "![Gate](https://site.example/a.jpg)",
  ],
};

/** These need computed styles or scripts. */
export const FROM_BROWSER: Record<string, LayoutCase> = {
  "cents at the top of a flex row": [
    '<p style="display:flex;align-items:flex-start"><span>$</span><span style="font-size:30px">24</span><span>99</span></p>',
    "$24.99",
  ],
  "a style from a variable": [
    '<p style="--line:line-through"><span style="text-decoration:var(--line)">$80</span> $64</p>',
    "~~$80~~ $64",
  ],
  "numbered headings": [
    `<style>.n{counter-reset:h 3}.n h2::before{counter-increment:h;content:counter(h) ". "}</style>
    <div class="n"><h2>Dues</h2><h2>Tides</h2></div>`,
    "## 4. Dues\n\n## 5. Tides",
  ],
  "a sign generated for one of two alike elements": [
    `<style>.d span:last-child::before{content:"−"}</style><p class="d"><span>5</span> and <span>7</span></p>`,
    "5 and −7",
  ],
  "no text under an opaque layer": [
    '<p>Shown</p><div style="position:relative"><p>Secret</p><div style="position:absolute;inset:0;background:#fff"></div></div>',
    "Shown",
  ],
  "no text under an earlier or a generated layer": [
    `<style>.patch::after,.layer{content:"";position:absolute;inset:0;background:#fff}</style><p>Shown</p>
    <div style="position:relative"><div class="layer"></div><p>Secret</p></div>
    <p class="patch" style="position:relative">A secret that is as long as a sentence</p>`,
    "Shown",
  ],
  "a price that a drawn line crosses out": [
    `<style>.gone::after{content:"";position:absolute;left:0;right:0;top:50%;border-top:2px solid red}</style>
    <p><span class="gone" style="position:relative">$80</span> $64</p>`,
    "~~$80~~ $64",
  ],
  "a generated list marker": [
    `<style>.steps li{counter-increment:s}.steps li::marker{content:"Step " counter(s) ": "}</style>
    <ol class="steps" style="counter-reset:s"><li>a<li>b</ol>`,
    "- Step 1: a\n- Step 2: b",
  ],
  "text that a clip path only trims": [
    '<p style="clip-path:polygon(0 0,100% 0,90% 100%,0 100%)">Shown</p>',
    "Shown",
  ],
  "a value that a script set": ['<p>Total <input id="sum"></p><script>sum.value = 42</script>', "Total 42"],
};

/** Styles that hide text, with a browser and from the HTML alone. */
export const HIDING_STYLES = [
  "color:oklch(1 0 0)",
  "color:oklch(0 0 0 / 0)",
  "color:hsl(0 0% 100%)",
  "color:color(display-p3 1 1 1)",
  "color:lab(100 0 0)",
  "color:#0000",
  "color:#fefefe",
  "-webkit-text-fill-color:transparent",
  "text-indent:100%;overflow:hidden;white-space:nowrap",
  "transform:scale(.01)",
  "transform:scaleY(0)",
  "transform:matrix(0,0,0,0,0,0)",
  "transform:rotateX(90deg)",
  "transform:translateX(-9999px)",
  "scale:0.01",
  "rotate:y 90deg",
  "translate:-200vw",
  "zoom:.01",
  "position:fixed;top:200vh",
  "width:2px;height:2px;overflow:hidden",
  "filter:opacity(0)",
  "clip-path:circle(0)",
  "clip-path:inset(0 100% 0 0)",
  "clip-path:polygon(0 0,0 0,0 0)",
  "transform:rotate3d(1,0,0,90deg)",
  "color:light-dark(white,black)",
  "max-height:0;overflow:auto",
  "transform:translateX(200vw)",
  "transform:skewX(89.9deg)",
  "filter:blur(40px)",
  "--ink:white;color:var(--ink)",
];

/** Styles that only a browser finds to hide text. */
export const COMPUTED_HIDING_STYLES = [
  "color:color-mix(in srgb, white 99%, black)",
  "color:rgb(from white r g b)",
  "color:black;background:currentcolor",
  "transform:rotateY(180deg);backface-visibility:hidden",
  "font-size:calc(1px / 2)",
  "mask-image:linear-gradient(transparent, transparent)",
  "filter:brightness(0) invert(1)",
  "clip-path:inset(0 0 999px 0)",
  "clip-path:path('M0 0')",
  "contain:strict",
  "letter-spacing:-1em",
  "color:white;background:linear-gradient(white,white)",
  "color:white;background:rgba(255,255,255,.5)",
  "color:white;text-shadow:0 0 0 white",
];
