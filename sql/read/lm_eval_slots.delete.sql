-- lm-eval never puts gold in AGIEval's slot E.
delete from staged_rows where dataset = 'agieval' and arm = 'order' and variant = 'E';
delete from staged_conditions where dataset = 'agieval' and arm = 'order' and variant = 'E'
