{ Builds strings, sorts them and drops them, many times over. }
program words;
{$mode objfpc}{$H+}
uses classes, sysutils;
var list: TStringList; round, i: longint;
begin
  for round := 1 to 30 do
  begin
    list := TStringList.Create;
    for i := 1 to 20000 do list.Add('word ' + IntToStr(i * 7919 mod 20011));
    list.Sort;
    list.Free;
  end;
end.
