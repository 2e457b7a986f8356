#!/bin/sh
# Writes the files of the folder above with pandoc 2.17, LibreOffice 7.4, Chromium and qpdf. Run it there.
# locked.docx and locked.odt are minutes.fodt, saved from LibreOffice with the password "secret".
# pdf-*.pdf are from the fidelity corpus.
set -e
export SOURCE_DATE_EPOCH=1709632800
for type in docx odt pptx epub; do pandoc sources/report.md -o report.$type; done
for type in docx odt doc rtf; do soffice --headless --convert-to $type sources/minutes.fodt; done
for type in xlsx ods xls; do soffice --headless --convert-to $type sources/ledger.fods; done
soffice --headless --convert-to odp report.pptx
soffice --headless --convert-to pdf sources/ledger.fods report.docx
for name in review layouts; do
  chromium --headless --no-sandbox --no-pdf-header-footer --print-to-pdf=$name.pdf sources/$name.html
done
qpdf --encrypt "" owner 256 --extract=n -- report.pdf restricted.pdf
