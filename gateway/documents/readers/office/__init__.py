"""What Word, Excel, PowerPoint and OpenDocument files share: the zip, its XML, drawings and number formats."""
