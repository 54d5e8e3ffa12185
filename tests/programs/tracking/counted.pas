{ Of 300 strings and 300 objects, a line keeps a reference to every third. }
program counted;
{$mode objfpc}{$H+}

type
  THolder = record
    Text: AnsiString;
    Thing: IUnknown;
  end;
  PHolder = ^THolder;

procedure Keep(const Text: AnsiString; const Thing: IUnknown; Forgets: Boolean);
var
  Holder: PHolder;
begin
  New(Holder);
  Holder^.Text := Text; { @text }
  Holder^.Thing := Thing; { @thing }
  if Forgets then
    FreeMem(Holder)
  else
    Dispose(Holder);
end;

procedure Handle(Number: Integer);
var
  Text: AnsiString;
  Thing: IUnknown;
begin
  Text := StringOfChar('x', 20);
  Thing := TInterfacedObject.Create;
  Keep(Text, Thing, Number mod 3 = 0);
end;

var
  Number: Integer;
begin
  for Number := 0 to 299 do
    Handle(Number);
end.
