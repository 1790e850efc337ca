"""One sample of each format that uses many of its features, written by the libraries that agents use."""

import io
from datetime import date

from tests.support.office_files import png, saved


def report():
    import docx

    document = docx.Document()
    document.sections[0].header.paragraphs[0].text = "Sample Advisory, draft"
    document.sections[0].footer.paragraphs[0].text = "Not for circulation"
    document.add_heading("Sample market report", 0)
    document.add_heading("Findings", 1)
    finding = document.add_paragraph("Demand grew by ")
    document.add_comment(finding.add_run("12%"), "Check against the ledger", author="Sample Ann")
    for step in ("Raise prices", "Open a depot"):
        document.add_paragraph(step, "List Number")
    document.add_paragraph("Keep the brand", "List Bullet")
    table = document.add_table(3, 3, "Light Grid Accent 1")
    for at, text in enumerate(("Region", "2025", "2026", "North", "10", "12", "South", "No figures")):
        table.cell(*divmod(at, 3)).text = text
    table.cell(2, 1).merge(table.cell(2, 2))
    document.add_picture(io.BytesIO(png()))
    return saved(document)


def model():
    import openpyxl
    from openpyxl.chart import BarChart, Reference
    from openpyxl.comments import Comment
    from openpyxl.drawing.image import Image
    from openpyxl.styles import Font

    book = openpyxl.Workbook()
    sheet = book.active
    sheet.title = "Costs"
    for row in (["Sample budget"], ["Item", "Cost", "Due", "Margin"], ["Rent", 1234.5, date(2026, 3, 1), 0.235]):
        sheet.append(row)
    sheet.append(["Total", "=SUM(B3:B3)", "#DIV/0!", True])
    sheet.merge_cells("A1:D1")
    sheet["A1"].font = Font(bold=True)
    for name, code in (("B3", '"£"#,##0.00'), ("C3", "d mmm yyyy"), ("D3", "0.0%")):
        sheet[name].number_format = code
    sheet["B3"].comment = Comment("From the lease", "Sample Ann")
    sheet.column_dimensions["D"].hidden = True
    sheet.freeze_panes = "A3"
    sheet.oddFooter.center.text = "Commercial && confidential"
    chart = BarChart()
    chart.title = "Cost by item"
    chart.add_data(Reference(sheet, 2, 2, 2, 3), titles_from_data=True)
    sheet.add_chart(chart, "F2")
    sheet.add_image(Image(io.BytesIO(png())), "F20")
    workings = book.create_sheet("Workings")
    workings["A1"] = "Our day rate"
    workings.sheet_state = "veryHidden"
    return saved(book)


def old_model():
    import xlwt

    book = xlwt.Workbook()
    sheet = book.add_sheet("Costs")
    sheet.write_merge(0, 0, 0, 2, "Sample budget", xlwt.easyxf("font: bold on"))
    sheet.write(1, 0, 1234.5, xlwt.easyxf(num_format_str="#,##0.00"))
    sheet.write(1, 1, date(2026, 3, 1), xlwt.easyxf(num_format_str="d mmm yyyy"))
    sheet.row(1).set_cell_error(2, "#DIV/0!")
    sheet.write(2, 0, "Our margin")
    sheet.write(2, 1, xlwt.Formula("A2*2"))
    sheet.row(2).hidden = True
    book.add_sheet("Workings").visibility = 1
    return saved(book)


def deck():
    import pptx
    from pptx.chart.data import CategoryChartData
    from pptx.enum.chart import XL_CHART_TYPE
    from pptx.util import Inches

    def box(left, top, width=4, height=2):
        return map(Inches, (left, top, width, height))

    slides = pptx.Presentation()
    first, second, third = (slides.slides.add_slide(slides.slide_layouts[at]) for at in (1, 5, 5))
    first.shapes.title.text = "Sample plan"
    first.placeholders[1].text = "Grow the north\nOpen a depot"
    first.placeholders[1].text_frame.paragraphs[1].level = 1
    first.shapes.add_group_shape().shapes.add_group_shape().shapes.add_textbox(*box(1, 5)).text = "Deep in a group"
    first.notes_slide.notes_text_frame.text = "Do not mention the fee"
    second.shapes.title.text = "Figures"
    table = second.shapes.add_table(2, 2, *box(0.5, 2)).table
    table.cell(0, 0).merge(table.cell(0, 1))
    table.cell(0, 0).text, table.cell(1, 0).text, table.cell(1, 1).text = "Regions", "North", "South"
    figures = CategoryChartData(number_format="0%")
    figures.categories = ["Tea", "Coffee"]
    figures.add_series("Share", (0.25, 0.75))
    chart = second.shapes.add_chart(XL_CHART_TYPE.PIE, *box(5, 2, 4, 4), figures).chart
    chart.chart_title.text_frame.text = "Share of sales"
    second.shapes.add_picture(io.BytesIO(png()), *box(0.5, 5))
    third.shapes.title.text = "Fallback price"
    third.element.set("show", "0")
    return saved(slides)


def pdf(*pages, **options):
    """Each page is a function that draws on a ReportLab canvas of 600 by 800 points."""
    from reportlab.pdfgen.canvas import Canvas

    out = io.BytesIO()
    canvas = Canvas(out, (600, 800), invariant=True, **options)
    for page in pages:
        page(canvas)
        canvas.showPage()
    canvas.save()
    return out.getvalue()


def form():
    def page(canvas):
        canvas.drawString(60, 740, "Sample order form")
        canvas.acroForm.textfield(name="Client", value="Sample Ltd", x=60, y=680)
        canvas.acroForm.checkbox(name="Agreed", checked=True, x=60, y=640)
        canvas.acroForm.choice(name="Plan", value="Gold", options=["Silver", "Gold"], x=60, y=580)
        canvas.textAnnotation("Is this the legal name?", Rect=(300, 680, 320, 700))

    return pdf(page)
